//! A launchd agent. Calendar times, unlike an interval, are made up for after sleep.

use std::path::PathBuf;

use wrapup::{Env, Result};

use super::step::{Step, execute, succeeds};
use super::{HOURS, Job, State, xml};

const LABEL: &str = "local.wrapup.sweep";

fn plist(env: &Env) -> PathBuf {
    env.home.join("Library").join("LaunchAgents").join(format!("{LABEL}.plist"))
}

fn domain() -> Result<String> {
    Ok(format!("gui/{}", String::from_utf8_lossy(&execute(&["id", "-u"], "")?.stdout).trim()))
}

fn service() -> Result<String> {
    Ok(format!("{}/{LABEL}", domain()?))
}

pub fn state(env: &Env) -> Result<State> {
    let service = service()?;
    Ok(State::of_files(plist(env).exists(), || succeeds(&["launchctl", "print", &service])))
}

pub fn install(env: &Env, job: &Job) -> Result<Vec<Step>> {
    Ok(vec![
        Step::write(plist(env), agent(job)),
        Step::attempt(&["launchctl", "bootout", &service()?]),
        Step::run(&["launchctl", "bootstrap", &domain()?, &plist(env).to_string_lossy()]),
    ])
}

pub fn remove(env: &Env) -> Result<Vec<Step>> {
    Ok(vec![
        Step::attempt(&["launchctl", "bootout", &service()?]),
        Step::Delete { path: plist(env) },
    ])
}

fn agent(job: &Job) -> String {
    let string = |text: &str| format!("<string>{}</string>\n", xml(text));
    let arguments: String = job.command.iter().map(|word| format!("  {}", string(word))).collect();
    let vars: String = job
        .vars
        .iter()
        .map(|(name, value)| format!("  <key>{name}</key>{}", string(value)))
        .collect();
    // Without `Minute` it would run every minute of the hour.
    let times = HOURS.map(|hour| {
        format!("  <dict><key>Hour</key><integer>{hour}</integer><key>Minute</key><integer>0</integer></dict>\n")
    });
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0"><dict>
<key>Label</key><string>{LABEL}</string>
<key>ProgramArguments</key><array>
{arguments}</array>
<key>EnvironmentVariables</key><dict>
{vars}</dict>
<key>ProcessType</key><string>Background</string>
<key>RunAtLoad</key><true/>
<key>StartCalendarInterval</key><array>
{}</array>
</dict></plist>
"#,
        times.concat()
    )
}
