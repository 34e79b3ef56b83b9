//! Which command lines may leave a client's sandbox, checked on both sides of it.

use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::base::{files, hash};
use wrapup::features::backfill::select;
use wrapup::features::relay;
use wrapup::session::{Session, Workspace};
use wrapup::store::{Checkout, Project, names};
use wrapup::{Env, Error, Result, transcript};

use crate::Context;
use crate::input::BodyArg;

/// The saving commands that skills run, each with the flags that cannot lead out of the project.
const COMMANDS: &[(&[&str], &[&str])] = &[
    (&["save"], &["--body", "--session", "--last", "--thread", "--keep-thread"]),
    (&["note"], &["--body", "--session", "--kind", "--section"]),
    (&["pause"], &["--body", "--session"]),
    (&["resume"], &["--session"]),
    (&["checkpoint", "save"], &["--body", "--session", "--plan"]),
    (&["recover"], &["--body", "--uuid", "--latest", "--auto", "--orphans"]),
    (&["tasks", "done"], &[]),
];

#[derive(Serialize)]
struct Report {
    handed_over: String,
}

/// The arguments of this process, which clap has accepted.
pub struct CommandLine(Vec<String>);

impl CommandLine {
    pub fn of_process() -> Self {
        Self(std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect())
    }

    /// Leaves the command for the next hook, if a sandbox keeps it from saving.
    pub fn hand_over(&self, Context { env, out }: &Context) -> Result<Option<ExitCode>> {
        let is_in_a_session =
            env.tool_call_of(&Client::ALL).is_some() || self.value_of("--session").is_some();
        let has_a_next_hook = is_in_a_session && !env.hooks_disabled();
        if !(self.is_listed() && has_a_next_hook && relay::is_confined(env)) {
            return Ok(None);
        }
        let body = BodyArg::named(self.value_of("--body")).read(env)?.unwrap_or_default();
        let token = Session::current_id(env).or(self.value_of("--session")).map(token_of);
        let handed_over = match relay::leave(env, token.as_deref(), &self.0, &body) {
            Ok(mention) => mention,
            Err(_) if env.tool_call_of(&[Client::Gemini]).is_some() => {
                relay::checksum(env, &self.0, &body)
            }
            Err(error) => {
                let what = format!("wrapup's folders are read-only here: {error}");
                let hint = "in a client's sandbox, `wrapup doctor` tells what to open";
                return Err(Error::failed(what, hint));
            }
        };
        let in_words = |report: &Report| {
            say!(
                "Handed to wrapup's next hook, which runs outside the sandbox ({}). \
                 Its report follows; do not repeat the command.",
                report.handed_over
            );
        };
        out.report(&Report { handed_over }, in_words).map(Some)
    }

    /// Refuses a relayed command that would reach beyond the project of the session `token`.
    pub fn check_relayed(&self, env: &Env, token: &str) -> Result<()> {
        if self.is_listed() && self.stays_in_project(env, token)? {
            return Ok(());
        }
        let what = "from a sandbox, a command can only save to its own project";
        Err(Error::failed(what, "run it in your own terminal"))
    }

    fn is_listed(&self) -> bool {
        let words: Vec<_> = self.options().filter(|word| *word != "--json").collect();
        let flags = words.iter().filter(|word| word.starts_with('-') && **word != "-");
        let flags: Vec<_> = flags.filter_map(|flag| flag.split('=').next()).collect();
        let only_reads = words.first() == Some(&"recover")
            && !flags.iter().any(|flag| ["--auto", "--orphans"].contains(flag));
        !only_reads
            && COMMANDS.iter().any(|(name, allowed)| {
                words.starts_with(name) && flags.iter().all(|flag| allowed.contains(flag))
            })
    }

    fn stays_in_project(&self, env: &Env, token: &str) -> Result<bool> {
        let here = Workspace::here(env)?.project;
        if let Some(name) = self.value_of("--session").filter(|name| token_of(name) != token)
            && Session::named(env, Some(name))?.space.project.id != here.id
        {
            return Ok(false);
        }
        if let Some(id) = self.value_of("--uuid") {
            let opening = transcript::opening(&select::by_id(env, id)?.path).ok().flatten();
            let Some(folder) = opening.and_then(|opening| opening.cwd) else { return Ok(false) };
            if Project::find(env, Path::new(&folder))?.id != here.id {
                return Ok(false);
            }
        }
        Ok(self.value_of("--plan").is_none_or(|plan| {
            let plan = files::landing_place(&env.resolve(Path::new(plan)));
            let checkout = Checkout::find(&env.cwd).map_or(here.root, |checkout| checkout.root);
            let folders = [checkout, env.claude_dir().join("plans")];
            folders.iter().any(|folder| plan.starts_with(files::landing_place(folder)))
        }))
    }

    /// The words before a `--`, after which all is text.
    fn options(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str).take_while(|word| *word != "--")
    }

    fn value_of(&self, flag: &str) -> Option<&str> {
        relay::value_of(&self.0, flag)
    }
}

fn token_of(session: &str) -> String {
    if names::is_token(session) { session.to_owned() } else { hash::token(session) }
}
