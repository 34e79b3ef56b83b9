//! What `install` and `uninstall` share: their arguments, and the account of what they change.

use std::path::Path;

use anstyle::Style;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::{Env, Result};

use crate::install::plan::Plan;
use crate::install::target::{Scope, Target};
use crate::output::{self, BAD, FAINT, GOOD, STRONG, plain, styled};

#[derive(clap::Args)]
pub struct Args {
    /// Which settings file
    #[arg(long, value_enum, default_value = "user", ignore_case = true)]
    scope: Scope,
    /// Whose settings
    #[arg(long, default_value = "claude", ignore_case = true, value_parser = client_parser())]
    client: Client,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn client_parser() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::ALL.map(Client::name))
        .map(|name| Client::from_name(&name).unwrap_or_default())
}

#[derive(Serialize)]
pub struct Changes {
    #[serde(flatten)]
    pub plan: Plan,
    pub changed: bool,
    pub dry_run: bool,
}

impl Args {
    pub fn carry_out(&self, env: &Env, plan: fn(&Env, Target) -> Result<Plan>) -> Result<Changes> {
        let plan = plan(env, Target::new(env, self.client, self.scope)?)?;
        if !self.dry_run {
            plan.apply()?;
        }
        Ok(Changes { changed: plan.changes_something(), plan, dry_run: self.dry_run })
    }
}

impl Changes {
    /// A line for each file, or in a dry run its diff.
    pub fn print(&self, env: &Env) {
        let plan = &self.plan;
        let settings = (!plan.diff.is_empty()).then_some((&plan.target.settings, &plan.diff));
        let others = plan.other_files.iter().map(|file| (&file.path, &file.diff));
        for (path, diff) in settings.into_iter().chain(others).filter(|_| self.dry_run) {
            say!("{}", styled(STRONG, env.display(path)));
            diff.lines().for_each(|line| say!("{}", styled(style_of(line), line)));
            say!();
        }
        let change =
            |path: &Path, what: &str| say!("  {}: {what}", styled(STRONG, env.display(path)));
        if self.changed {
            say!("{}", if self.dry_run { "Would change" } else { "Changed" });
        }
        if !plan.diff.is_empty() {
            change(&plan.target.settings, settings_summary(plan));
        }
        for file in &plan.other_files {
            change(&file.path, if plan.is_install() { file.purpose } else { REMOVED });
        }
        for (verb, names) in [("wrote", &plan.skills_written), ("removed", &plan.skills_removed)] {
            if !names.is_empty() {
                change(&plan.target.skills, &plain(format!("{verb} {}", names.join(", "))));
            }
        }
        if self.dry_run {
            say!("Dry run: nothing was changed.");
        } else if let Some(backup) = &plan.backup {
            say!("  {}", styled(FAINT, format!("Backup: {}", env.display(backup))));
        }
        plan.notes.iter().for_each(output::warn);
    }
}

const REMOVED: &str = "removed wrapup's entries";

fn settings_summary(plan: &Plan) -> &'static str {
    match plan.target.client {
        _ if !plan.is_install() => REMOVED,
        Client::Claude => "hooks, the skills' permissions, and sandbox access to ~/.wrapup/drafts",
        Client::Codex | Client::Gemini => "hooks",
    }
}

fn style_of(diff_line: &str) -> Style {
    match diff_line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        _ => FAINT,
    }
}
