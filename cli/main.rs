//! `wrapup`: arguments in, a report out. The rules live in the library.

#[macro_use]
mod output;

mod branch;
mod checkpoint;
mod input;
#[path = "../install/mod.rs"]
mod install;
mod learn;
mod logs;
mod recall;
mod recovery;
mod setup;
mod threads;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use wrapup::base::error::IoContext;
use wrapup::base::files;
use wrapup::features::projects;
use wrapup::{Env, Result};

use output::Output;

/// Keeps every Claude Code session as one Markdown log.
#[derive(Parser)]
#[command(
    name = "wrapup",
    version,
    after_help = "Example:\n  wrapup install    # then work as usual\n  wrapup show       # the latest session"
)]
struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 900)]
    directory: Option<PathBuf>,
    /// Report as JSON
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    #[command(subcommand)]
    command: Command,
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
    /// Save, list and show labelled checkpoints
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
    run(parse()).unwrap_or_else(|error| output::fail(&error))
}

fn parse() -> Cli {
    // A status line runs after every reply, and building the parser costs more than its work.
    if std::env::args_os().skip(1).eq(["status", "--line"]) {
        return Cli {
            directory: None,
            json: false,
            command: Command::Logs(logs::Command::STATUS_LINE),
        };
    }
    Cli::parse()
}

fn run(cli: Cli) -> Result<ExitCode> {
    let mut env = Env::from_process()?;
    if let Some(directory) = cli.directory {
        let directory = env.resolve(&directory);
        env.cwd = std::fs::read_dir(&directory)
            .and_then(|_| files::real_path(&directory))
            .at("enter", &directory)?;
    }
    if !matches!(cli.command, Command::Setup(_) | Command::Logs(logs::Command::Status(_))) {
        // In a sandbox this cannot write, and is left to the next session's start.
        projects::settle(&env, &env.cwd).iter().flatten().for_each(output::warn);
    }
    let context = Context { env, out: Output { json: cli.json } };
    match cli.command {
        Command::Setup(command) => command.run(&context),
        Command::Logs(command) => command.run(&context),
        Command::Threads(command) => command.run(&context),
        Command::Checkpoint(command) => command.run(&context),
        Command::Recall(command) => command.run(&context),
        Command::Recovery(command) => command.run(&context),
        Command::Learn(command) => command.run(&context),
    }
}
