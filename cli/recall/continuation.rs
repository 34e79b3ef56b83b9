//! `wrapup continue`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use dialoguer::FuzzySelect;
use wrapup::base::client::Client;
use wrapup::base::error::IoContext;
use wrapup::features::continuation::Launch;
use wrapup::features::continuation::choose::{self, Candidate};
use wrapup::features::recall::{self, progress::Unfinished};
use wrapup::{Env, Error, Result};

use super::layout::short;
use crate::install::{doctor, programs};
use crate::output::{plain, warn};
use crate::{Context, input};

const ROWS_SHOWN: usize = 15;
/// The picker hides the cursor, and Ctrl-C would leave it hidden, so its prompt shows it again.
const PROMPT: &str = "\x1b[?25hContinue (type to filter, Esc to leave):";

#[derive(clap::Args)]
pub struct Args {
    /// A token, a branch, or words to search for [default: pick from the recent sessions]
    words: Vec<String>,
    /// From every project
    #[arg(long)]
    all: bool,
    /// In this client: claude, codex or gemini [default: the session's own]
    #[arg(long = "in", value_name = "CLIENT", value_parser = client)]
    client: Option<Client>,
    /// Show what would be run, and start nothing
    #[arg(long)]
    print: bool,
}

fn client(name: &str) -> std::result::Result<Client, &'static str> {
    Client::from_name(name).ok_or("the clients are claude, codex and gemini")
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let spaces = recall::workspaces(env, args.all)?;
    let found = match args.words.as_slice() {
        [] => choose::recent(&spaces)?,
        words => choose::matching(&spaces, words)?,
    };
    found.warnings.iter().for_each(warn);
    let only_shows = args.print || out.json;
    let can_ask = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let is_clear = found.sessions.len() == 1 && !args.words.is_empty();
    let chosen = if can_ask && !is_clear {
        pick(&found.sessions, args.all)?
    } else if is_clear || only_shows {
        found.sessions.first()
    } else {
        let hint = "name one by its token (`wrapup list`), or add --print to see the likeliest";
        return Err(Error::usage("there is no terminal in which to pick a session", hint));
    };
    let Some(chosen) = chosen else { return Ok(ExitCode::FAILURE) };
    let launch = Launch::of(chosen, args.client)?;
    launch.warnings.iter().for_each(warn);
    if only_shows {
        return out.report(&launch, |launch| {
            say!("# {}", description(launch));
            if launch.new_because.is_some() {
                say!("# The hand-over is made only when wrapup runs this itself, without --print.");
            }
            say!("{}", plain(launch.command_line()));
        });
    }
    let program = program_for(env, &launch)?;
    if can_ask && !launch.warnings.is_empty() && !agrees()? {
        return Ok(ExitCode::FAILURE);
    }
    let ticket = launch.prepare(env)?;
    anstream::eprintln!("{}", description(&launch));
    let mut command = Command::new(&program);
    command.args(&launch.command[1..]).current_dir(&launch.folder).env("PWD", &launch.folder);
    hand_over(command.envs(ticket)).at("run", &program)
}

fn description(launch: &Launch) -> String {
    let title = short(launch.title.as_deref().unwrap_or("(untitled)"), 66);
    let client = launch.client.name();
    match &launch.new_because {
        None => format!("Resuming “{title}” in {client}."),
        Some(reason) => format!("Handing “{title}” to a new {client} session: {reason}."),
    }
}

/// The client, once it is known that it can do its part.
fn program_for(env: &Env, launch: &Launch) -> Result<PathBuf> {
    let name = launch.client.name();
    let program = programs::on_path(env, name).ok_or_else(|| {
        Error::failed(
            format!("{name} is not on PATH"),
            "install it, or name another client with --in",
        )
    })?;
    let mut there = env.clone();
    there.cwd.clone_from(&launch.folder);
    let is_hooked = || doctor::is_hooked(&there, launch.client) && !env.hooks_disabled();
    if launch.new_because.is_some() && !is_hooked() {
        return Err(Error::failed(
            format!("wrapup's hooks do not run in {name}, so a new session would be given nothing"),
            format!("run `wrapup install --client {name}`, then `wrapup doctor`"),
        ));
    }
    Ok(program)
}

/// None if the user backs out.
fn pick<'a, 'b>(sessions: &'a [Candidate<'b>], all: bool) -> Result<Option<&'a Candidate<'b>>> {
    let terminal = dialoguer::console::Term::stderr();
    // The picker redraws by lines, so none may wrap.
    let width = usize::from(terminal.size().1).saturating_sub(3);
    let rows = sessions.iter().map(|candidate| {
        dialoguer::console::truncate_str(&row(candidate, all), width, "…").into_owned()
    });
    let picker = FuzzySelect::new().with_prompt(PROMPT);
    let picker = picker.items(rows).default(0).max_length(ROWS_SHOWN).report(false);
    let picked = picker.interact_on_opt(&terminal).map_err(std::io::Error::from);
    Ok(picked.at("use", Path::new("the terminal"))?.map(|at| &sessions[at]))
}

fn row(Candidate { session, unfinished, .. }: &Candidate<'_>, all: bool) -> String {
    let time = session.ended.map(|time| time.format("%b %e %H:%M").to_string());
    let time = time.or(session.date.map(|date| date.to_string())).unwrap_or_default();
    let parts = [
        all.then(|| short(&session.project, 24)),
        Some(short(session.title.as_deref().unwrap_or("(untitled)"), 60)),
        session.branch.as_deref().map(|branch| short(branch, 30)),
        session.token.as_deref().map(|token| plain(token).chars().take(6).collect()),
    ];
    let mark = unfinished.map(Unfinished::label).map(|label| format!("[{label}] "));
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    format!("{time:<12}  {}{}", mark.unwrap_or_default(), parts.join(" · "))
}

/// The client's screen would cover a warning before it could be read.
fn agrees() -> Result<bool> {
    let answer = input::ask(std::io::stderr(), "Go on? [Y/n]")?;
    Ok(matches!(answer.as_deref(), Some("" | "y" | "yes")))
}

/// Becomes the client, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
