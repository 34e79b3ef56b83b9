//! Tells whether the client process that owns a session still runs.

use serde::{Deserialize, Serialize};

/// A process, named so that no other can be taken for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// When it started; a pid alone is reused.
    start: u64,
    place: Place,
}

/// Where pids mean the same thing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Place {
    machine: String,
    boot: String,
    namespace: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Dead,
    /// It ran on another machine or in another container, or nobody recorded it.
    Unknown,
    Alive,
}

/// What the system says of a pid.
enum Probe {
    Running { start: u64, parent: u32, name: String },
    Gone,
    Unreadable,
}

fn here() -> &'static Place {
    static HERE: once_cell::sync::Lazy<Place> = once_cell::sync::Lazy::new(system::place);
    &HERE
}

impl Process {
    /// The process with this pid now. One that is gone already will be judged dead.
    pub fn with_pid(pid: u32) -> Option<Self> {
        let start = match system::probe(pid) {
            Probe::Running { start, .. } => start,
            Probe::Gone => 0,
            Probe::Unreadable => return None,
        };
        Some(Self { pid, start, place: here().clone() })
    }

    /// The program that ran this hook, past any shell, for a client that does not give its pid.
    pub fn caller() -> Option<Self> {
        const SHELLS: [&str; 9] =
            ["sh", "bash", "dash", "zsh", "fish", "env", "cmd.exe", "powershell.exe", "pwsh.exe"];
        let mut pid = std::process::id();
        for depth in 0..5 {
            let Probe::Running { parent, name, .. } = system::probe(pid) else { break };
            if depth > 0 && !SHELLS.contains(&name.as_str()) {
                return Self::with_pid(pid).filter(|_| pid > 1);
            }
            pid = parent;
        }
        None
    }

    /// When it started, as Linux gives it in `/proc`, and as Claude Code records it there.
    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn liveness(&self) -> Liveness {
        self.judge(here(), || system::probe(self.pid))
    }

    fn judge(&self, here: &Place, probe: impl FnOnce() -> Probe) -> Liveness {
        let has_boots = !self.place.boot.is_empty() && !here.boot.is_empty();
        let is_same_boot = self.place.boot == here.boot;
        // One boot is one machine, whatever it is called by now.
        if self.place.machine != here.machine && !(has_boots && is_same_boot) {
            return Liveness::Unknown;
        }
        if !is_same_boot {
            return if has_boots { Liveness::Dead } else { Liveness::Unknown };
        }
        if self.place.namespace != here.namespace {
            return Liveness::Unknown;
        }
        match probe() {
            Probe::Running { start, .. } if start != self.start => Liveness::Dead,
            Probe::Gone => Liveness::Dead,
            Probe::Running { .. } | Probe::Unreadable => Liveness::Alive,
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::{self, Read};

    use super::{Place, Probe};

    /// One read is enough for these files, and asking their size would be a call wasted.
    fn read(path: &str) -> io::Result<String> {
        let mut buffer = [0; 1024];
        let length = std::fs::File::open(path)?.read(&mut buffer)?;
        Ok(String::from_utf8_lossy(&buffer[..length]).trim().to_owned())
    }

    pub(crate) fn place() -> Place {
        let text = |path| read(path).unwrap_or_default();
        // The host name comes last, since it may change with the network.
        let names = ["/etc/machine-id", "/var/lib/dbus/machine-id", "/proc/sys/kernel/hostname"];
        let name = names.into_iter().map(text).find(|name| !name.is_empty());
        Place {
            machine: crate::base::hash::prefix(name.unwrap_or_default(), 12),
            boot: text("/proc/sys/kernel/random/boot_id"),
            namespace: std::fs::read_link("/proc/self/ns/pid")
                .unwrap_or_default()
                .display()
                .to_string(),
        }
    }

    pub(crate) fn probe(pid: u32) -> Probe {
        match read(&format!("/proc/{pid}/stat")) {
            Ok(stat) => parse(&stat).unwrap_or(Probe::Unreadable),
            Err(error)
                if error.kind() == io::ErrorKind::NotFound && read("/proc/self/stat").is_ok() =>
            {
                Probe::Gone
            }
            Err(_) => Probe::Unreadable,
        }
    }

    /// See proc_pid_stat(5): the state is field 3, the parent 4 and the start time 22.
    fn parse(stat: &str) -> Option<Probe> {
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = fields.split(' ').collect();
        if matches!(fields.first(), Some(&"Z" | &"X")) {
            return Some(Probe::Gone);
        }
        Some(Probe::Running {
            start: fields.get(19)?.parse().ok()?,
            parent: fields.get(1)?.parse().ok()?,
            name: name.to_owned(),
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

    use super::{Place, Probe};

    /// Start times are absolute here, so a process from before a reboot never matches one after.
    pub(crate) fn place() -> Place {
        // A Mac's host name changes with the network, but the moment of its set-up stays.
        let set_up =
            std::fs::metadata("/private/var/db/.AppleSetupDone").and_then(|it| it.created());
        let set_up = set_up.ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
        let machine = set_up.map(|at| at.as_nanos().to_string()).or_else(System::host_name);
        Place {
            machine: machine.unwrap_or_default(),
            boot: String::new(),
            namespace: String::new(),
        }
    }

    pub(crate) fn probe(pid: u32) -> Probe {
        let (pid, mut system) = (Pid::from_u32(pid), System::new());
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            true,
            ProcessRefreshKind::nothing().without_tasks(),
        );
        match system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie) {
            None => Probe::Gone,
            Some(process) if process.start_time() == 0 => Probe::Unreadable,
            Some(process) => Probe::Running {
                start: process.start_time(),
                parent: process.parent().map_or(0, Pid::as_u32),
                name: process.name().to_string_lossy().to_lowercase(),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Liveness::*;
    use super::*;

    #[test]
    fn only_a_process_of_this_machine_and_namespace_is_judged() {
        let place = |machine: &str, boot: &str, namespace: &str| Place {
            machine: machine.into(),
            boot: boot.into(),
            namespace: namespace.into(),
        };
        let owner = Process { pid: 7, start: 100, place: place("m", "b", "n") };
        let running = |start| move || Probe::Running { start, parent: 1, name: String::new() };
        assert_eq!(owner.judge(&place("m", "b", "n"), running(100)), Alive);
        assert_eq!(owner.judge(&place("m", "b", "n"), running(101)), Dead, "its pid was reused");
        assert_eq!(owner.judge(&place("m", "b", "n"), || Probe::Gone), Dead);
        assert_eq!(owner.judge(&place("m", "b", "n"), || Probe::Unreadable), Alive);
        assert_eq!(owner.judge(&place("m", "rebooted", "n"), running(100)), Dead);
        assert_eq!(owner.judge(&place("renamed", "b", "n"), || Probe::Gone), Dead);
        assert_eq!(owner.judge(&place("m", "", "n"), || Probe::Gone), Unknown);
        assert_eq!(owner.judge(&place("m", "b", "container"), || Probe::Gone), Unknown);
        assert_eq!(owner.judge(&place("other", "rebooted", "n"), || Probe::Gone), Unknown);
    }

    #[test]
    fn this_process_is_alive() {
        assert_eq!(Process::with_pid(std::process::id()).unwrap().liveness(), Alive);
    }
}
