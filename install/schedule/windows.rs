//! A task in the Windows Task Scheduler. `schtasks` speaks the local language, so only its exit
//! status is read.

use std::path::PathBuf;

use wrapup::{Env, Error, Result};

use super::step::{Step, succeeds};
use super::{Job, State, unschedulable, xml};

const TASK: &str = "wrapup-sweep";

fn definition(env: &Env) -> PathBuf {
    env.state_dir.join(format!("{TASK}.xml"))
}

pub fn state() -> State {
    State::of_files(succeeds(&["schtasks", "/Query", "/TN", TASK]), || true)
}

pub fn install(env: &Env, job: &Job) -> Result<Vec<Step>> {
    let path = definition(env);
    let create =
        Step::run(&["schtasks", "/Create", "/TN", TASK, "/XML", &path.to_string_lossy(), "/F"]);
    Ok(vec![Step::Write { path, text: task(env, job)?, utf16: true }, create])
}

pub fn remove(env: &Env) -> Vec<Step> {
    // The file first, since a repeat does nothing once the task is gone.
    vec![
        Step::Delete { path: definition(env) },
        Step::run(&["schtasks", "/Delete", "/TN", TASK, "/F"]),
    ]
}

/// The program and its arguments. A task has no variables of its own, so `cmd` sets them.
fn action(job: &Job) -> Result<(String, String)> {
    let (program, arguments) = (&job.command[0], job.command[1..].join(" "));
    // A task gets the user's own PATH.
    let vars: Vec<_> = job.vars.iter().filter(|(name, _)| *name != "PATH").collect();
    let mut words = vars.iter().map(|(_, value)| value).chain([program]);
    if let Some(word) = words.find(|word| word.contains(['%', '"'])) {
        return Err(unschedulable(word, "a quote or a percent sign"));
    }
    if vars.is_empty() {
        return Ok((format!("\"{program}\""), arguments));
    }
    let sets: String =
        vars.iter().map(|(name, value)| format!("set \"{name}={value}\" && ")).collect();
    Ok(("cmd.exe".to_owned(), format!("/d /s /c \"{sets}\"{program}\" {arguments}\"")))
}

fn task(env: &Env, job: &Job) -> Result<String> {
    // A logon trigger for no user in particular would need an administrator.
    let name = env
        .var("USERNAME")
        .ok_or_else(|| Error::failed("cannot tell your user name", "set USERNAME"))?;
    let user =
        xml(&env.var("USERDOMAIN").map_or(name.to_owned(), |domain| format!(r"{domain}\{name}")));
    let (program, arguments) = action(job)?;
    let (program, arguments) = (xml(&program), xml(&arguments));
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
<Triggers>
  <LogonTrigger><UserId>{user}</UserId><Delay>PT2M</Delay></LogonTrigger>
  <TimeTrigger><Repetition><Interval>PT4H</Interval></Repetition><StartBoundary>2026-01-01T00:00:00</StartBoundary></TimeTrigger>
</Triggers>
<Principals><Principal id="me"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
<Settings>
  <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
  <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
  <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  <StartWhenAvailable>true</StartWhenAvailable>
  <ExecutionTimeLimit>PT2H</ExecutionTimeLimit>
</Settings>
<Actions Context="me"><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"#
    ))
}
