//! Finds out what `WRAPUP_DISABLE` says for a session of interactive Codex.
//!
//! Codex runs every window's hooks in one daemon, which has the environment of whichever window
//! came first. A hook is not told its window, so it looks at the windows that are open.

use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};

use crate::Env;
use crate::base::files;

/// A window opens its first session within this time.
const LAUNCH: TimeDelta = TimeDelta::seconds(10);
/// A process's start is known only to the second.
const SLACK: TimeDelta = TimeDelta::seconds(1);

/// A running `codex` that is no server.
struct Window {
    folder: PathBuf,
    arguments: Vec<String>,
    started: DateTime<Utc>,
    is_disabled: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// A window that may be the session's has the variable.
    Disabled,
    /// Only windows that seem to be other sessions' have it.
    DisabledElsewhere,
    Enabled,
    /// No window is to be seen.
    Unknown,
}

pub(super) fn is_shared_daemon(pid: u32) -> bool {
    let arguments = system::arguments(pid);
    let has = |word: &str| arguments.iter().any(|argument| argument.starts_with(word));
    has("app-server") && (has("--managed-daemon") || has("unix:") || has("--listen=unix:"))
}

pub(super) fn verdict(env: &Env, session_id: &str, folder: &Path) -> Verdict {
    let window = |process: system::Process| {
        let vars = process.variables.iter().filter_map(|pair| pair.split_once('='));
        let vars = vars.map(|(name, value)| (name.into(), value.into())).collect();
        let own = Env::new(vars, process.folder).ok()?;
        let arguments = process.arguments;
        let is_window = own.codex_dir() == env.codex_dir()
            && !arguments.iter().any(|word| ["app-server", "exec", "e"].contains(&word.as_str()));
        let chosen = arguments.windows(2).find(|pair| pair[0] == "-C" || pair[0] == "--cd");
        let folder = chosen.map_or(own.cwd.clone(), |pair| own.resolve(Path::new(&pair[1])));
        is_window.then(|| Window {
            folder: files::landing_place(&folder),
            arguments,
            started: process.started,
            is_disabled: own.hooks_disabled(),
        })
    };
    let windows: Vec<_> = system::codex_processes().into_iter().filter_map(window).collect();
    judge(&windows, session_id, &files::landing_place(folder))
}

/// Goes by the likeliest windows, and keeps the session out if any of those has the variable.
fn judge(windows: &[Window], session_id: &str, folder: &Path) -> Verdict {
    let created = created_at(session_id).unwrap_or_default();
    let is_older = |window: &Window| window.started <= created + SLACK;
    let is_here = |window: &Window| window.folder == folder;
    let resumes = |window: &Window| {
        let named = window.arguments.iter().find(|word| created_at(word).is_some());
        window.arguments.iter().any(|word| word == "resume")
            && !is_older(window)
            && named.map_or(is_here(window), |id| id == session_id)
    };
    let likeliest_first: [&dyn Fn(&Window) -> bool; 4] = [
        &|window| is_here(window) && is_older(window) && created - window.started < LAUNCH,
        &|window| is_here(window) && is_older(window),
        &is_here,
        &|_| true,
    ];
    let Some(fits) = likeliest_first.into_iter().find(|fits| windows.iter().any(fits)) else {
        return Verdict::Unknown;
    };
    let mut disabled = windows.iter().filter(|window| window.is_disabled).peekable();
    if disabled.peek().is_none() {
        Verdict::Enabled
    } else if disabled.any(|window| fits(window) || resumes(window)) {
        Verdict::Disabled
    } else {
        Verdict::DisabledElsewhere
    }
}

/// A thread's id is a version 7 UUID, which begins with its time.
fn created_at(id: &str) -> Option<DateTime<Utc>> {
    let digits = id.get(..13).filter(|_| id.len() == 36)?.replace('-', "");
    DateTime::from_timestamp_millis(i64::from_str_radix(&digits, 16).ok()?)
}

mod system {
    use std::path::PathBuf;

    use chrono::{DateTime, Utc};

    pub(crate) struct Process {
        pub arguments: Vec<String>,
        pub variables: Vec<String>,
        pub folder: PathBuf,
        pub started: DateTime<Utc>,
    }

    pub(crate) use platform::{arguments, codex_processes};

    #[cfg(target_os = "linux")]
    mod platform {
        use std::fs;

        use chrono::{TimeDelta, Utc};

        use super::Process;
        use crate::store::state::process;

        fn list(pid: u32, name: &str) -> Vec<String> {
            let bytes = fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
            String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
        }

        pub(crate) fn arguments(pid: u32) -> Vec<String> {
            list(pid, "cmdline")
        }

        pub(crate) fn codex_processes() -> Vec<Process> {
            let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
            entries.filter_map(|entry| codex(entry.file_name().to_str()?.parse().ok()?)).collect()
        }

        fn codex(pid: u32) -> Option<Process> {
            fs::read(format!("/proc/{pid}/comm")).ok().filter(|name| name == b"codex\n")?;
            // Both count hundredths of a second since the boot.
            let uptime = fs::read_to_string("/proc/uptime").ok()?;
            let now: i64 = uptime.split(' ').next()?.replace('.', "").parse().ok()?;
            let start = i64::try_from(process::Process::with_pid(pid)?.start()).ok()?;
            Some(Process {
                arguments: arguments(pid),
                variables: list(pid, "environ"),
                folder: fs::read_link(format!("/proc/{pid}/cwd")).ok()?,
                started: Utc::now() - TimeDelta::milliseconds((now - start) * 10),
            })
        }
    }

    #[cfg(not(target_os = "linux"))]
    mod platform {
        use std::ffi::OsString;

        use chrono::DateTime;
        use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

        use super::Process;

        fn texts(list: &[OsString]) -> Vec<String> {
            list.iter().map(|text| text.to_string_lossy().into_owned()).collect()
        }

        fn details(pids: &[Pid]) -> System {
            let (mut system, always) = (System::new(), UpdateKind::Always);
            let wanted = ProcessRefreshKind::nothing().with_cmd(always);
            let wanted = wanted.with_environ(always).with_cwd(always);
            system.refresh_processes_specifics(ProcessesToUpdate::Some(pids), true, wanted);
            system
        }

        pub(crate) fn arguments(pid: u32) -> Vec<String> {
            let pid = Pid::from_u32(pid);
            details(&[pid]).process(pid).map_or(Vec::new(), |process| texts(process.cmd()))
        }

        pub(crate) fn codex_processes() -> Vec<Process> {
            let (mut all, names) = (System::new(), ProcessRefreshKind::nothing());
            all.refresh_processes_specifics(ProcessesToUpdate::All, true, names);
            let is_codex = |process: &&sysinfo::Process| {
                process.name() == "codex" || process.name() == "codex.exe"
            };
            let pids: Vec<_> =
                all.processes().values().filter(is_codex).map(sysinfo::Process::pid).collect();
            let describe = |process: &sysinfo::Process| {
                Some(Process {
                    arguments: texts(process.cmd()),
                    variables: texts(process.environ()),
                    folder: process.cwd()?.to_owned(),
                    started: DateTime::from_timestamp(process.start_time().try_into().ok()?, 0)?,
                })
            };
            details(&pids).processes().values().filter_map(describe).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    const ID: &str = "01a2c4a8-3ae1-7ee2-b547-5c83078b2897";

    /// Each window is its folder, its command, its start in seconds from the session's, and
    /// whether it has the variable.
    fn verdict(windows: &[(&str, &str, i64, bool)]) -> Verdict {
        let window = |&(folder, command, seconds, is_disabled): &(&str, &str, i64, bool)| Window {
            folder: folder.into(),
            arguments: command.split(' ').map(str::to_owned).collect(),
            started: created_at(ID).unwrap() + TimeDelta::seconds(seconds),
            is_disabled,
        };
        judge(&windows.iter().map(window).collect::<Vec<_>>(), ID, Path::new("/a"))
    }

    #[test]
    fn a_session_goes_by_the_window_that_opened_it() {
        assert_eq!(verdict(&[]), Unknown);
        assert_eq!(verdict(&[("/a", "codex", -2, false)]), Enabled);
        assert_eq!(verdict(&[("/a", "codex", -2, true), ("/a", "codex", -99, false)]), Disabled);
        for other in
            [("/a", "codex", -99, true), ("/a", "codex", 9, true), ("/b", "codex", -1, true)]
        {
            assert_eq!(verdict(&[("/a", "codex", -2, false), other]), DisabledElsewhere);
        }
    }

    #[test]
    fn in_doubt_it_is_kept_out() {
        assert_eq!(verdict(&[("/a", "codex", -50, false), ("/a", "codex", -99, true)]), Disabled);
        assert_eq!(
            verdict(&[("/a", "codex", -2, false), ("/a", "codex resume", 9, true)]),
            Disabled
        );
        assert_eq!(verdict(&[("/b", "codex", 9, true)]), Disabled);
    }
}
