//! Makes a program's file-system calls fail, or kills it at one, through strace.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;

use wrapup::base::files::name_of;

use crate::support::{CommandOutput, Sandbox, read, remove};

const KILLED_IN_A_SHELL: i32 = 128 + 9;
const TRACE: &str = "trace";
const ONLY_ON: &str = "--trace-path=";
/// The calls that change nothing, unless they create a file.
const READING: [&str; 8] =
    ["openat", "read", "pread64", "getdents64", "statx", "newfstatat", "readlink", "access"];
const CALLS: &str = "%file,read,pread64,write,fsync,fdatasync,ftruncate,getdents64,flock,fchmod";

/// The same command under strace, which writes what it sees to `~/trace`.
pub fn traced(home: &Sandbox, command: &Command, options: &[String]) -> Command {
    let mut traced = home.command("strace");
    traced.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    traced.args(["-fy", "-o"]).arg(home.home.join(TRACE)).args(options);
    traced.arg(command.get_program()).args(command.get_args());
    traced
}

pub fn last_trace(home: &Sandbox) -> String {
    read(&home.home.join(TRACE))
}

/// Whether the last traced command met an injected error.
pub fn was_injected(home: &Sandbox) -> bool {
    last_trace(home).contains("(INJECTED)")
}

pub fn inject(call: &str, fault: &str, when: impl std::fmt::Display) -> Vec<String> {
    vec![format!("--trace={call}"), format!("--inject={call}:{fault}:when={when}")]
}

/// Runs a command, and holds it still after its `nth` sync for as long as `meanwhile` takes.
pub fn paused_after_sync(
    home: &Sandbox,
    command: &Command,
    nth: u32,
    meanwhile: impl FnOnce(),
) -> CommandOutput {
    paused_after(home, command, ("fsync", nth), meanwhile)
}

/// The same after the `nth` of any call.
pub fn paused_after(
    home: &Sandbox,
    command: &Command,
    (call, nth): (&str, u32),
    meanwhile: impl FnOnce(),
) -> CommandOutput {
    let trace = home.write(home.home.join(TRACE), "");
    let mut child =
        CommandOutput::start(&mut traced(home, command, &inject(call, "signal=STOP", nth)), "");
    let pid = loop {
        let seen = read(&trace);
        if let Some(line) = seen.lines().find(|line| line.contains("stopped by SIGSTOP")) {
            break process_of(line.split(' ').next().unwrap());
        }
        assert!(child.try_wait().unwrap().is_none(), "it never paused:\n{seen}");
        std::thread::sleep(std::time::Duration::from_millis(2));
    };
    meanwhile();
    // strace counts each thread's calls, so another thread may stop it again.
    while child.try_wait().unwrap().is_none() {
        CommandOutput::of(home.command("sh").args(["-c", "kill -CONT $0", &pid]), "");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    CommandOutput::wait(child)
}

fn process_of(thread: &str) -> String {
    let status = read(format!("/proc/{thread}/status").as_ref());
    status.lines().find_map(|line| line.strip_prefix("Tgid:")).unwrap().trim().to_owned()
}

/// What a scenario does where the fault belongs.
pub struct Trial {
    pub name: String,
    options: Vec<String>,
    kills: bool,
}

impl Trial {
    /// The command with the fault in it. The programs that it starts run untouched.
    pub fn faulty(&self, home: &Sandbox, command: &Command) -> Command {
        let options = [&self.options[..], &["--detach-on=execve".to_owned()]].concat();
        let mut faulty = traced(home, command, &options);
        // Calls are counted by thread, and with more it varies which of them makes a call.
        faulty.env("RAYON_NUM_THREADS", "1");
        faulty
    }

    pub fn run(&self, home: &Sandbox, command: &mut Command, input: &str) -> CommandOutput {
        let ran = CommandOutput::of(&mut self.faulty(home, command), input);
        let is_hook = name_of(command.get_program().as_ref()).starts_with("wrapup-");
        self.check(&ran, if is_hook { &[0] } else { &[0, 1, 2] });
        if !self.kills && self.options.iter().any(|option| option.starts_with(ONLY_ON)) {
            assert!(was_injected(home), "{} missed", self.name);
        }
        ran
    }

    /// Checks that it ended with one of these codes, or by the kill.
    pub fn check(&self, ran: &CommandOutput, allowed: &[i32]) {
        let was_killed = self.kills && matches!(ran.code, -1 | KILLED_IN_A_SHELL);
        // Calls are counted by thread, so a worker's fault may also hit the loader before `main`.
        let never_began = ran.stderr.contains("error while loading shared libraries");
        assert!(allowed.contains(&ran.code) || was_killed || never_began, "{}: {ran:?}", self.name);
    }
}

/// Runs a scenario once to see its calls, and then with an error at each call that touches the
/// sandbox, and with a kill at each that follows a change. Prints how many faults that was.
pub fn at_every_call(name: &str, scenario: impl Fn(&Sandbox, &Trial)) {
    let home = Sandbox::new();
    try_each(&trials(name, &home, &scenario), |trial| scenario(&Sandbox::new(), trial));
}

/// The same, with each run starting from a copy of what `home` holds now.
pub fn at_every_call_in(home: &Sandbox, name: &str, scenario: impl Fn(&Sandbox, &Trial)) {
    let restore = snapshot(home);
    try_each(&trials(name, home, &scenario), |trial| {
        restore();
        scenario(home, trial);
    });
}

/// Goes on past a failure, so that one slow run shows several.
fn try_each(trials: &[Trial], run: impl Fn(&Trial)) {
    let fails = |trial: &&Trial| catch_unwind(AssertUnwindSafe(|| run(trial))).is_err();
    let failed: Vec<_> = trials.iter().filter(fails).take(10).map(|trial| &trial.name).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

/// Returns what puts the sandbox's files back as they are now.
pub fn snapshot(home: &Sandbox) -> impl Fn() {
    let copy = |from: &Path, to: &Path| {
        assert!(Command::new("cp").arg("-a").args([from, to]).status().unwrap().success());
    };
    let saved = home.home.with_file_name("saved");
    copy(&home.home, &saved);
    move || {
        empty(&home.home, &saved);
        copy(&saved.join("."), &home.home);
    }
}

/// Leaves only the folders that are `saved` too, since one that is made anew is another project.
fn empty(folder: &Path, saved: &Path) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let saved = saved.join(entry.file_name());
        if entry.file_type().unwrap().is_dir() && saved.is_dir() && !saved.is_symlink() {
            empty(&entry.path(), &saved);
        } else {
            remove(&entry.path());
        }
    }
}

fn trials(name: &str, home: &Sandbox, scenario: impl Fn(&Sandbox, &Trial)) -> Vec<Trial> {
    let options = vec![format!("--trace={CALLS}")];
    scenario(home, &Trial { name: format!("{name}, no fault"), options, kills: false });
    let trace = last_trace(home);
    let points = points(home, &trace);
    assert!(!points.is_empty(), "{name}: strace saw too little:\n{trace}");
    let mut trials = Vec::new();
    for (&Point { call, file, when }, &follows_a_change) in &points {
        let only_there = file.map(|file| format!("{ONLY_ON}{file}"));
        let error = if matches!(call, "write" | "mkdir") { "error=ENOSPC" } else { "error=EIO" };
        let faults = follows_a_change.then_some("signal=KILL").into_iter().chain([error]);
        trials.extend(faults.map(|fault| Trial {
            name: format!("{name}, {fault} at {call} {when} {}", file.unwrap_or_default()),
            options: inject(call, fault, when).into_iter().chain(only_there.clone()).collect(),
            kills: fault != error,
        }));
    }
    println!("{name}: {} calls, {} faults", points.len(), trials.len());
    trials
}

/// A call, by its number in its thread: among those on `file`, if that is given.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Point<'a> {
    call: &'a str,
    file: Option<&'a str>,
    when: u32,
}

/// Each call that touches the sandbox, and whether a kill there could leave something else than
/// one at the call before.
fn points<'a>(home: &Sandbox, trace: &'a str) -> BTreeMap<Point<'a>, bool> {
    let (mut counts, mut points) = (HashMap::new(), BTreeMap::new());
    let (inside, scratch) = (home.home.to_str().unwrap(), format!("{}/tmp", home.home.display()));
    let from_here = format!("AT_FDCWD<{}>, \"/", home.project.display());
    let (mut was_scratch, mut changed) = (false, true);
    for line in trace.lines() {
        let Some((thread, (call, arguments))) = line
            .split_once(' ')
            .and_then(|(thread, rest)| Some((thread, rest.trim_start().split_once('(')?)))
        else {
            continue;
        };
        // A worker's reads are counted by file, since its first share their numbers with the loader's.
        let is_worker = !trace.starts_with(&format!("{thread} "));
        let file = arguments.split(['<', '>']).nth(1).filter(|_| is_worker && call == "read");
        let when = *counts.entry((thread, call, file)).and_modify(|count| *count += 1).or_insert(1);
        // A temporary has another name in each run, so no fault can be aimed at it.
        if file.is_some_and(|file| file.ends_with(".wrapup-tmp")) {
            continue;
        }
        if call == "execve" {
            (was_scratch, changed) = (false, true);
            continue;
        }
        // The current folder is named even beside an absolute path.
        let line = line.replace(&from_here, "\"/");
        let feeds_a_program =
            line.split_once("write(").and_then(|(_, rest)| rest.split_once("<pipe:"));
        let feeds_a_program =
            feeds_a_program.is_some_and(|(stream, _)| !matches!(stream, "1" | "2"));
        let is_on_a_file =
            call != "getcwd" && !line.contains("<pipe:") && call.chars().all(char::is_alphanumeric);
        if !(feeds_a_program || (is_on_a_file && line.contains(inside))) {
            continue;
        }
        // Scratch files outlive nothing, so the first of a run of calls stands for all but its writes.
        let is_scratch = line.contains(&scratch);
        if !(is_scratch && was_scratch) || call == "write" {
            *points.entry(Point { call, file, when }).or_default() |= changed;
            changed = !is_scratch && (!READING.contains(&call) || line.contains("O_CREAT"));
        }
        was_scratch = is_scratch;
    }
    points
}
