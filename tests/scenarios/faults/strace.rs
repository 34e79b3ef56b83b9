//! Makes a program's file-system calls fail, or kills it at one, through strace.

use std::collections::HashMap;
use std::process::Command;

use crate::support::{Ran, Sandbox, read};

const CALLS: &str = "%file,read,pread64,write,fsync,fdatasync,ftruncate,getdents64,flock,fchmod";

/// The same command under strace, which writes what it sees to `~/trace`.
pub fn traced(home: &Sandbox, command: &Command, options: &[String]) -> Command {
    let mut traced = home.command("strace");
    traced.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    traced.args(["-fy", "-o"]).arg(home.home.join("trace")).args(options);
    traced.arg(command.get_program()).args(command.get_args());
    traced
}

pub fn inject(call: &str, fault: &str, when: impl std::fmt::Display) -> Vec<String> {
    vec![format!("--trace={call}"), format!("--inject={call}:{fault}:when={when}")]
}

/// What a scenario does where the fault belongs.
pub struct Trial {
    pub name: String,
    options: Vec<String>,
    kills: bool,
}

impl Trial {
    pub fn run(&self, home: &Sandbox, command: &mut Command, input: &str) {
        let ran = Ran::of(&mut traced(home, command, &self.options), input);
        let is_hook = command
            .get_program()
            .to_string_lossy()
            .rsplit('/')
            .next()
            .unwrap()
            .starts_with("wrapup-");
        let allowed: &[i32] = if is_hook { &[0] } else { &[0, 1, 2] };
        assert!(
            allowed.contains(&ran.code) || (self.kills && ran.code == -1),
            "{}: {ran:?}",
            self.name
        );
    }
}

/// Runs a scenario once to see its calls, and then once for a kill and once for an error at each
/// call that touches the sandbox. Prints how many points that was.
pub fn at_every_call(name: &str, scenario: impl Fn(&Sandbox, &Trial)) {
    let home = Sandbox::new();
    scenario(
        &home,
        &Trial {
            name: format!("{name}, no fault"),
            options: vec![format!("--trace={CALLS}")],
            kills: false,
        },
    );
    let (trace, mut counts) = (read(&home.home.join("trace")), HashMap::new());
    let mut points = std::collections::BTreeSet::new();
    for line in trace.lines() {
        let Some((thread, (call, _))) = line
            .split_once(' ')
            .and_then(|(thread, rest)| Some((thread, rest.trim_start().split_once('(')?)))
        else {
            continue;
        };
        let count = counts.entry((thread, call)).and_modify(|count| *count += 1).or_insert(1);
        if line.contains(home.home.to_str().unwrap())
            && call != "execve"
            && call.chars().all(char::is_alphanumeric)
        {
            points.insert((call, *count));
        }
    }
    assert!(points.len() > 5, "{name}: strace saw too little:\n{trace}");
    for (call, when) in &points {
        let error = if matches!(*call, "write" | "mkdir") { "error=ENOSPC" } else { "error=EIO" };
        for fault in ["signal=KILL", error] {
            let name = format!("{name}, {fault} at {call} {when}");
            scenario(
                &Sandbox::new(),
                &Trial { name, options: inject(call, fault, when), kills: fault != error },
            );
        }
    }
    println!("{name}: {} calls, {} faults", points.len(), points.len() * 2);
}
