//! `wrapup`: arguments in, a report out. The rules live in the library.

#[macro_use]
mod output;

mod branch;
mod checkpoint;
mod help;
mod input;
#[path = "../install/mod.rs"]
mod install;
mod learn;
mod logs;
mod recall;
mod recovery;
mod relay;
mod setup;
mod threads;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use wrapup::base::error::IoContext;
use wrapup::base::files;
use wrapup::features::projects;
use wrapup::features::relay::relayed_for;
use wrapup::session::Workspace;
use wrapup::session::catalog::{self, Listed};
use wrapup::{Env, Result};

use output::Output;

/// Keeps every Claude Code session as one Markdown log.
#[derive(Parser)]
#[command(
    name = "wrapup",
    bin_name = "wrapup",
    version,
    after_help = "Example:\n  wrapup install        # then work as usual\n  \
        wrapup                # in a project: where the work stands\n  \
        wrapup help search    # more on one command"
)]
struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 900)]
    directory: Option<PathBuf>,
    /// Report as JSON
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Logs(logs::Command),
    #[command(flatten)]
    Threads(threads::Command),
    /// Save, list and show handoffs, each under a label
    #[command(subcommand, after_help = "Example:\n  wrapup checkpoint save fix-login")]
    Checkpoint(checkpoint::Command),
    #[command(flatten)]
    Recall(recall::Command),
    #[command(flatten)]
    Recovery(recovery::Command),
    /// Add reviewed lessons to Learnings.md
    #[command(subcommand, after_help = "Example:\n  wrapup learn init")]
    Learn(learn::Command),
}

/// What every command is given.
pub struct Context {
    pub env: Env,
    pub out: Output,
}

fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::command().get_matches());
    run(cli.unwrap_or_else(|error| error.exit())).unwrap_or_else(|error| output::fail(&error))
}

fn run(cli: Cli) -> Result<ExitCode> {
    let mut env = Env::from_process()?;
    if let Some(directory) = cli.directory {
        let directory = env.resolve(&directory);
        env.cwd = std::fs::read_dir(&directory)
            .and_then(|_| files::real_path(&directory))
            .at("enter", &directory)?;
    }
    if !matches!(cli.command, Some(Command::Setup(_) | Command::Logs(logs::Command::Status(_)))) {
        // In a sandbox this cannot write, and is left to the next session's start.
        projects::settle(&env, &env.cwd).iter().flatten().for_each(output::warn);
    }
    let context = Context { env, out: Output { json: cli.json } };
    let line = relay::CommandLine::of_process();
    if let Some(token) = relayed_for(&context.env) {
        line.check_relayed(&context.env, token)?;
    } else if let Some(handed_over) = line.hand_over(&context)? {
        return Ok(handed_over);
    }
    match cli.command {
        Some(command) => command.run(&context),
        None => show_where_the_work_stands(&context),
    }
}

/// A bare `wrapup`: the branch's work, else the project's sessions, else the help.
fn show_where_the_work_stands(context: &Context) -> Result<ExitCode> {
    let space = Workspace::here(&context.env)?;
    let branch = branch::named_or_current(&context.env, None).ok();
    let is_here = |session: &Listed| session.is_on(branch.as_deref());
    if branch.is_some() && !catalog::list(&space, 1, is_here)?.sessions.is_empty() {
        context.run(&["branch"])
    } else if branch.is_some() || space.project.home.exists() {
        context.run(&["list"])
    } else {
        say!("{}", help::command().render_help().ansi().to_string().trim_end());
        Ok(ExitCode::SUCCESS)
    }
}

impl Context {
    /// Runs another command, as if its words had been typed.
    fn run(&self, words: &[&str]) -> Result<ExitCode> {
        let command = Cli::parse_from([&["wrapup"], words].concat()).command;
        command.map_or(Ok(ExitCode::SUCCESS), |command| command.run(self))
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Setup(command) => command.run(context),
            Self::Logs(command) => command.run(context),
            Self::Threads(command) => command.run(context),
            Self::Checkpoint(command) => command.run(context),
            Self::Recall(command) => command.run(context),
            Self::Recovery(command) => command.run(context),
            Self::Learn(command) => command.run(context),
        }
    }
}
