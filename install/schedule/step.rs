//! One change to the system, as data that can be shown before it is made.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use serde::Serialize;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::base::text;
use wrapup::{Error, Result};

#[derive(Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Write {
        path: PathBuf,
        text: String,
        /// Task Scheduler wants its XML in UTF-16.
        #[serde(skip)]
        utf16: bool,
    },
    Delete {
        path: PathBuf,
    },
    Run {
        command: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<String>,
        /// Stopping what may not be running is allowed to fail.
        #[serde(skip)]
        required: bool,
    },
}

impl Step {
    pub(super) fn write(path: PathBuf, text: String) -> Self {
        Self::Write { path, text, utf16: false }
    }

    pub(super) fn run(command: &[&str]) -> Self {
        Self::Run { command: owned(command), input: None, required: true }
    }

    pub(super) fn attempt(command: &[&str]) -> Self {
        Self::Run { command: owned(command), input: None, required: false }
    }

    pub(super) fn feed(command: &[&str], input: String) -> Self {
        Self::Run { command: owned(command), input: Some(input), required: true }
    }

    /// For a write, whether the file already holds its text.
    pub(super) fn is_written(&self) -> Option<bool> {
        let Self::Write { path, text, .. } = self else { return None };
        Some(files::read_text(path, MAX_CONFIG_BYTES).is_ok_and(|present| present == *text))
    }

    pub fn apply(&self) -> Result<()> {
        match self {
            Self::Write { path, text, utf16: false } => files::write(path, text.as_bytes()),
            Self::Write { path, text, utf16: true } => {
                let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
                files::write(path, &Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))
            }
            Self::Delete { path } => files::discard(path),
            Self::Run { command, input, required } => {
                let command: Vec<_> = command.iter().map(String::as_str).collect();
                let ran = execute(&command, input.as_deref().unwrap_or_default());
                match ran {
                    _ if !required => Ok(()),
                    Ok(output) if !output.status.success() => Err(failure(&command, &output)),
                    other => other.map(drop),
                }
            }
        }
    }
}

fn owned(command: &[&str]) -> Vec<String> {
    command.iter().map(|word| (*word).to_owned()).collect()
}

pub(super) fn execute(command: &[&str], input: &str) -> Result<Output> {
    let mut program = Command::new(command[0]);
    program.args(&command[1..]).env("LC_ALL", "C");
    wrapup::base::process::run(&mut program, input.as_bytes(), Duration::from_secs(120))
}

pub(super) fn succeeds(command: &[&str]) -> bool {
    execute(command, "").is_ok_and(|output| output.status.success())
}

pub(super) fn failure(command: &[&str], output: &Output) -> Error {
    let said = text::one_line(&String::from_utf8_lossy(&output.stderr));
    Error::failed(
        format!("`{}` failed: {}", command.join(" "), text::head(&said, 300)),
        "mend that and run this again, or choose another with --scheduler",
    )
}
