//! The top-level `--help`: commands in groups, the everyday ones first.

use clap::{Command, CommandFactory};

use crate::output::STRONG;

/// Each command, with the slash command that does the same inside a session.
#[rustfmt::skip]
const GROUPS: &[(&str, &[&str])] = &[
    ("Everyday", &["branch", "continue", "show", "list", "search /recall", "tasks"]),
    ("Saving, in a session",
        &["save /wrapup", "note /note", "pause /pause", "resume /unpause", "checkpoint /handoff"]),
    ("Looking back",
        &["why", "notes", "threads", "digest", "report", "recap", "stats", "learn /learnings"]),
    ("Past sessions", &["sweep", "recover /recover", "verify", "draft", "schedule"]),
    ("Privacy", &["private /private", "forget", "redact"]),
    ("Setting up",
        &["install", "doctor", "status", "brief", "demo", "config", "init", "project", "sync",
          "uninstall", "completions", "man"]),
];

/// The command line's parser, with the grouped list in place of clap's own.
pub fn command() -> Command {
    let cli = crate::Cli::command();
    let heading = *cli.get_styles().get_header();
    let mut groups = String::new();
    for (title, entries) in GROUPS {
        groups += &format!("{heading}{title}:{heading:#}\n");
        for (name, slash) in entries.iter().map(|entry| split(entry)) {
            if let Some(about) = cli.find_subcommand(name).and_then(Command::get_about) {
                let padding = 20 - name.len();
                groups += &format!("  {STRONG}{name}{STRONG:#} {slash:padding$}{about}\n");
            }
        }
        groups += "\n";
    }
    cli.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}\
         {heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}

fn split(entry: &str) -> (&str, &str) {
    entry.split_once(' ').unwrap_or((entry, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let grouped = GROUPS.iter().flat_map(|(_, entries)| *entries).map(|entry| split(entry).0);
        for command in command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let times = grouped.clone().filter(|name| *name == command.get_name()).count();
            assert_eq!(times, 1, "{}", command.get_name());
        }
    }
}
