//! Reads one JSON object from standard input, without waiting for the input to close.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::error::IoContext;
use crate::base::files;
use crate::{Error, Result};

const MAX_BYTES: usize = 32 << 20;
/// How long the input may stay silent, and how long it may take in all.
const SILENCE: Duration = Duration::from_millis(900);
const TOTAL: Duration = Duration::from_secs(4);

/// The bytes up to the end of the first object, or all that came if none was completed.
pub(super) fn read_payload() -> Result<Vec<u8>> {
    let (started, name) = (Instant::now(), Path::new("standard input"));
    let (mut bytes, mut nesting, mut source) =
        (Vec::new(), Nesting::default(), source::Source::default());
    while started.elapsed() < TOTAL {
        let seen = bytes.len();
        if !source.read_more(&mut bytes, SILENCE).at("read", name)? {
            return Ok(bytes);
        }
        if let Some(length) = nesting.end_within(&bytes[seen..]) {
            bytes.truncate(seen + length);
            return Ok(bytes);
        }
        if bytes.len() > MAX_BYTES {
            return Err(files::too_large(name, MAX_BYTES as u64));
        }
    }
    Err(Error::failed("the hook's input took too long to arrive", ""))
}

/// Follows braces and strings, so that the payload is parsed once however it is cut.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    fn end_within(&mut self, bytes: &[u8]) -> Option<usize> {
        let closes = |byte: &u8| {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => {
                    self.depth = self.depth.saturating_sub(1);
                    return self.depth == 0;
                }
                _ => {}
            }
            false
        };
        bytes.iter().position(closes).map(|at| at + 1)
    }
}

#[cfg(unix)]
mod source {
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::{Errno, read, retry_on_intr};

    #[derive(Default)]
    pub(crate) struct Source(());

    impl Source {
        /// Appends what has arrived; false at the end of the input, or after `wait` in silence.
        pub(crate) fn read_more(
            &mut self,
            bytes: &mut Vec<u8>,
            wait: Duration,
        ) -> std::io::Result<bool> {
            let (stdin, mut buffer) = (std::io::stdin(), [0; 16 << 10]);
            let wait = Timespec::try_from(wait).map_err(|_| Errno::INVAL)?;
            if retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&wait)))? == 0
            {
                return Ok(false);
            }
            let length = retry_on_intr(|| read(&stdin, &mut buffer))?;
            bytes.extend(&buffer[..length]);
            Ok(length > 0)
        }
    }
}

/// A pipe cannot be polled here, so a thread reads it, and is left behind if it hangs.
#[cfg(not(unix))]
mod source {
    use std::io::Read;
    use std::sync::mpsc::{Receiver, sync_channel};
    use std::time::Duration;

    pub(crate) struct Source(Receiver<Vec<u8>>);

    impl Default for Source {
        fn default() -> Self {
            let (sender, receiver) = sync_channel(4);
            std::thread::spawn(move || {
                let mut buffer = [0; 16 << 10];
                while let Ok(length @ 1..) = std::io::stdin().read(&mut buffer) {
                    if sender.send(buffer[..length].to_vec()).is_err() {
                        break;
                    }
                }
            });
            Self(receiver)
        }
    }

    impl Source {
        pub(crate) fn read_more(
            &mut self,
            bytes: &mut Vec<u8>,
            wait: Duration,
        ) -> std::io::Result<bool> {
            Ok(self.0.recv_timeout(wait).map(|more| bytes.extend(more)).is_ok())
        }
    }
}
