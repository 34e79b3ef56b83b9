//! Commands that set wrapup up and check it.

mod changes;
mod completions;
mod config;
mod demo;
mod doctor;
mod install;
mod man;
#[cfg(test)]
mod manual_tests;
mod uninstall;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add the hooks and skills to a client's settings
    #[command(after_help = "Example:\n  wrapup install\n  wrapup install --client codex --dry-run")]
    Install(changes::Args),
    /// Remove what install added; the logs stay
    #[command(after_help = "Example:\n  wrapup uninstall --scope project")]
    Uninstall(changes::Args),
    /// Check that sessions are really being kept
    #[command(after_help = "Example:\n  wrapup doctor --fix")]
    Doctor {
        /// Apply the remedies that are safe
        #[arg(long)]
        fix: bool,
    },
    /// Show a session's whole life, crash included, in a scratch folder
    #[command(after_help = "Example:\n  wrapup demo")]
    Demo,
    /// Print the settings in force, and where each came from
    #[command(after_help = "Example:\n  wrapup config")]
    Config,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  mkdir -p ~/.config/fish/completions\n  \
            wrapup completions fish > ~/.config/fish/completions/wrapup.fish")]
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  mkdir -p ~/.local/share/man/man1\n  \
            wrapup man > ~/.local/share/man/man1/wrapup.1")]
    Man,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Install(args) => install::run(&args, context),
            Self::Uninstall(args) => uninstall::run(&args, context),
            Self::Doctor { fix } => doctor::run(fix, context),
            Self::Demo => demo::run(context),
            Self::Config => config::run(context),
            Self::Completions { shell } => Ok(completions::run(shell)),
            Self::Man => man::run(),
        }
    }
}
