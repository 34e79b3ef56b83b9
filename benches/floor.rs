//! The least that a hook which keeps a turn can do: read its payload, and make one durable
//! atomic write of it to the file named by the first argument.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

fn main() -> io::Result<()> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or(io::ErrorKind::InvalidInput)?);
    let mut payload = Vec::new();
    io::stdin().read_to_end(&mut payload)?;

    let temporary = path.with_extension("tmp");
    let mut file = File::create_new(&temporary)?;
    file.write_all(&payload)?;
    file.sync_all()?;
    fs::rename(&temporary, &path)?;
    File::open(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?.sync_all()
}
