//! A user service and its timer.

use std::path::PathBuf;

use wrapup::Env;

use super::step::{Step, succeeds};
use super::{Job, State};

const SERVICE: &str = "wrapup-sweep.service";
const TIMER: &str = "wrapup-sweep.timer";
const RELOAD: [&str; 3] = ["systemctl", "--user", "daemon-reload"];
/// `Persistent` makes up for a run that was missed while the machine was off.
const TIMER_TEXT: &str = "[Unit]
Description=Run wrapup sweep on sign-in and every four hours

[Timer]
OnStartupSec=2min
OnCalendar=*-*-* 00/4:00:00
Persistent=true

[Install]
WantedBy=timers.target
";

pub fn has_user_manager() -> bool {
    succeeds(&["systemctl", "--user", "show-environment"])
}

fn unit(env: &Env, name: &str) -> PathBuf {
    let config = env.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| env.home.join(".config"));
    config.join("systemd").join("user").join(name)
}

pub fn state(env: &Env) -> State {
    State::of_files(unit(env, TIMER).exists() || unit(env, SERVICE).exists(), || {
        succeeds(&["systemctl", "--user", "is-active", "--quiet", TIMER])
    })
}

pub fn install(env: &Env, job: &Job) -> Vec<Step> {
    vec![
        Step::write(unit(env, SERVICE), service(job)),
        Step::write(unit(env, TIMER), TIMER_TEXT.to_owned()),
        Step::run(&RELOAD),
        Step::run(&["systemctl", "--user", "enable", "--now", TIMER]),
    ]
}

pub fn remove(env: &Env) -> Vec<Step> {
    vec![
        Step::attempt(&["systemctl", "--user", "disable", "--now", TIMER]),
        Step::Delete { path: unit(env, TIMER) },
        Step::Delete { path: unit(env, SERVICE) },
        Step::attempt(&RELOAD),
    ]
}

fn service(job: &Job) -> String {
    let quote = |word: &str| {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
    };
    // systemd refuses a program whose own path holds a quote or a backslash, but `env` takes it.
    let launcher = if job.command[0].contains(['"', '\'', '\\']) { "/usr/bin/env " } else { "" };
    let words: Vec<_> = job.command.iter().map(|word| quote(word)).collect();
    let vars = job.vars.iter().map(|(name, value)| quote(&format!("{name}={value}")));
    format!(
        "[Unit]\nDescription=Recover Claude Code sessions that have no log\n\n\
         [Service]\nType=oneshot\n{}ExecStart=:{launcher}{}\nNice=10\nTimeoutStartSec=2h\n",
        vars.map(|var| format!("Environment={var}\n")).collect::<String>(),
        words.join(" "),
    )
}
