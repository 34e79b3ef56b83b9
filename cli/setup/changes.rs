//! What `install` and `uninstall` share: their arguments, and the account of what they change.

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
    /// Show the changes without making them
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
    pub fn print(&self, env: &Env) {
        let plan = &self.plan;
        if !plan.diff.is_empty() {
            say!("{}", styled(STRONG, env.display(&plan.target.settings)));
            for line in plan.diff.lines() {
                let style = match line.chars().next() {
                    Some('+') => GOOD,
                    Some('-') => BAD,
                    _ => FAINT,
                };
                say!("{}", styled(style, line));
            }
            say!();
        }
        for (verb, names) in [
            ("Skills written to", &plan.skills_written),
            ("Skills removed from", &plan.skills_removed),
        ] {
            if !names.is_empty() {
                say!(
                    "{}",
                    plain(format!(
                        "{verb} {}: {}",
                        env.display(&plan.target.skills),
                        names.join(", ")
                    ))
                );
            }
        }
        if self.dry_run {
            say!("Dry run: nothing was changed.");
        } else if let Some(backup) = &plan.backup {
            say!("Backup: {}", plain(env.display(backup)));
        }
        plan.notes.iter().for_each(output::warn);
    }
}
