//! The arguments that several commands share, and questions on the terminal.

use std::io::{IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use wrapup::base::client::Client;
use wrapup::base::error::IoContext;
use wrapup::base::files::{self, MAX_DOCUMENT_BYTES};
use wrapup::features::{drafts, relay};
use wrapup::log::check_limits;
use wrapup::{Env, Result};

const STANDARD_INPUT: &str = "standard input";

#[derive(clap::Args)]
pub struct SessionArg {
    /// The session's id or token [default: the session that runs this command]
    #[arg(long, value_name = "ID-OR-TOKEN")]
    session: Option<String>,
}

impl SessionArg {
    pub fn given(&self) -> Option<&str> {
        self.session.as_deref()
    }
}

#[derive(clap::Args)]
pub struct BodyArg {
    /// Markdown from FILE, or from standard input with -
    #[arg(long, value_name = "FILE|-")]
    body: Option<PathBuf>,
}

impl BodyArg {
    pub fn named(file: Option<&str>) -> Self {
        Self { body: file.map(PathBuf::from) }
    }

    /// The body's text, not yet redacted. Unasked, standard input is read only if text is waiting
    /// there, since a client may leave it open for ever.
    pub fn read(&self, env: &Env) -> Result<Option<String>> {
        let (name, bytes) = match &self.body {
            // A relayed command's file was read inside the sandbox, and comes on standard input.
            Some(path) if path != Path::new("-") && relay::relayed_for(env).is_none() => {
                let path = env.resolve(path);
                let bytes = files::read(&path, MAX_DOCUMENT_BYTES)?;
                (path, bytes)
            }
            None if !text_is_waiting() => return Ok(None),
            _ => (PathBuf::from(STANDARD_INPUT), standard_input()?),
        };
        let (text, _) = files::decode(&name, &bytes)?;
        check_limits(&name, &text).map(|()| Some(text))
    }

    /// Once a skill's draft is stored, its unredacted copy has no reason to stay.
    pub fn discard_draft(&self, env: &Env) {
        let Some(path) = self.body.as_ref().map(|path| env.resolve(path)) else { return };
        if let Err(error) = drafts::discard(env, &path) {
            crate::output::warn(error);
        }
    }
}

fn standard_input() -> Result<Vec<u8>> {
    let (name, mut bytes) = (Path::new(STANDARD_INPUT), Vec::new());
    std::io::stdin().take(MAX_DOCUMENT_BYTES + 1).read_to_end(&mut bytes).at("read", name)?;
    if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
        return Err(files::too_large(name, MAX_DOCUMENT_BYTES));
    }
    Ok(bytes)
}

/// Whether a heredoc or a redirect has put a body on standard input, which must not be dropped.
fn text_is_waiting() -> bool {
    #[cfg(unix)]
    {
        let stdin = std::io::stdin();
        !stdin.is_terminal() && rustix::io::ioctl_fionread(&stdin).is_ok_and(|bytes| bytes > 0)
    }
    #[cfg(not(unix))]
    false
}

/// Whether someone is there to be asked. A client may give its model's commands a terminal too.
pub fn has_a_person(env: &Env) -> bool {
    let has_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    has_terminal && env.tool_call_of(&Client::ALL).is_none()
}

/// A person's answer, trimmed and in lower case; none at the end of the input.
pub fn ask(mut screen: impl Write, question: &str) -> Result<Option<String>> {
    let mut answer = String::new();
    let length = write!(screen, "{question} ")
        .and_then(|()| screen.flush())
        .and_then(|()| std::io::stdin().read_line(&mut answer))
        .at("use", Path::new("the terminal"))?;
    Ok((length > 0).then(|| answer.trim().to_lowercase()))
}

/// Asks a question to which anything but a yes is a no.
pub fn agrees(screen: impl Write, question: &str) -> Result<bool> {
    Ok(matches!(ask(screen, &format!("{question} [y/N]"))?.as_deref(), Some("y" | "yes")))
}
