//! Can this project's sessions be stored, and were they?

use std::cmp::Reverse;
use std::path::Path;

use chrono::TimeDelta;
use wrapup::base::client::Client;
use wrapup::base::files::{self, Staged};
use wrapup::base::{hash, text};
use wrapup::facts::model::{Ending, Turn};
use wrapup::features::threads::overview;
use wrapup::session::Workspace;
use wrapup::session::orphans::{self, Waiting};
use wrapup::store::state::errors;
use wrapup::store::state::sessions::Record;
use wrapup::store::{LogIndex, Project, Stored};
use wrapup::transcript::{self, Found};
use wrapup::{Env, Result, facts};

use super::{Finding, Fix, drift, hidden};
use crate::install::target::Target;

const RECENT_ERRORS: TimeDelta = TimeDelta::days(7);
/// How many of the machine's newest transcripts are searched for one of this project.
const TRANSCRIPTS_SEARCHED: usize = 200;

/// `hooked` are the settings files that make a client call the hooks.
pub fn examine(env: &Env, hooked: &[Target]) -> Vec<Finding> {
    if let Err(error) = wrapup::config::Config::load(env, None) {
        return vec![Finding::of_error("config", &error)];
    }
    let space = match Workspace::here(env) {
        Ok(space) => space,
        Err(error) => return vec![Finding::of_error("store", &error)],
    };
    let or_error = |check, result: Result<Finding>| {
        result.unwrap_or_else(|error| Finding::of_error(check, &error))
    };
    let mut findings = check_config(&space);
    findings.push(or_error("store", check_store(&space)));
    findings.push(or_error("capture", check_capture(&space, hooked)));
    match drift::examine(candidates(&space, |_| true), &space.rules()) {
        Ok(finding) => findings.extend(finding),
        Err(error) => findings.push(Finding::of_error("transcript", &error)),
    }
    findings.extend(check_checkpoints(&space));
    findings.extend(check_threads(&space));
    findings.push(check_errors(env));
    findings
}

fn check_config(space: &Workspace<'_>) -> Vec<Finding> {
    let warn =
        |problem| Finding::warning("config", problem, "correct it; the default applies meanwhile");
    let findings: Vec<_> = hidden::config_problems(&space.config).into_iter().map(warn).collect();
    if findings.is_empty() { vec![Finding::ok("config", "valid")] } else { findings }
}

fn check_store(space: &Workspace<'_>) -> Result<Finding> {
    for folder in [&space.store.checkpoint_dir(), &space.store.session_dir(), &space.env.state_dir]
    {
        // A trial write in the nearest folder that exists, so that looking creates none.
        let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        drop(Staged::new(existing, "doctor", b"trial")?);
    }
    Ok(Finding::ok("store", format!("{} is writable", space.env.display(&space.store.root))))
}

fn check_capture(space: &Workspace<'_>, hooked: &[Target]) -> Result<Finding> {
    let env = space.env;
    if env.hooks_disabled() {
        return Ok(Finding::problem(
            "capture",
            "turned off by WRAPUP_DISABLE",
            "unset that variable",
        ));
    }
    if space.excludes(&env.cwd) {
        return Ok(Finding::warning(
            "capture",
            "your config excludes this folder",
            "if that is not meant, edit `exclude`",
        ));
    }
    for found in candidates(space, |client| hooked.iter().any(|target| target.client == client)) {
        let whole = facts::read_full(&found.path, &space.rules())?;
        let is_due = |turn: &&Turn| {
            !turn.housekeeping && matches!(turn.ending, Ending::Finished | Ending::Awaiting)
        };
        let is_wanted = whole.state.changed || !whole.state.unattended;
        let Some(turn) = whole.turns.iter().rfind(is_due).filter(|_| is_wanted) else { continue };
        let age = text::age((env.now.to_utc() - found.modified).num_minutes());
        if is_stored(space, &found, whole.state.root.as_deref(), turn)? {
            return Ok(Finding::ok(
                "capture",
                format!("the newest session here ({age} ago) is kept"),
            ));
        }
        // A session from before the settings last changed says nothing about them.
        let changed_at =
            |target: &Target| files::modified(&target.settings).map(|time| time.to_utc());
        if Some(found.modified) > hooked.iter().filter_map(changed_at).max() {
            let message = format!(
                "the last turn of {} ({age} ago) was not captured",
                env.display(&found.path)
            );
            let remedy = "restart the client and look for wrapup in its /hooks; `wrapup sweep` saves what was missed";
            return Ok(Finding::problem("capture", message, remedy));
        }
        break;
    }
    Ok(Finding::ok("capture", "no session here since the settings last changed"))
}

/// This project's transcripts of some clients, newest first.
fn candidates(
    space: &Workspace<'_>,
    of_client: impl Fn(Client) -> bool,
) -> impl Iterator<Item = Found> {
    let mut all = transcript::all(space.env, &mut Vec::new());
    all.retain(|found| of_client(found.client));
    all.sort_by_key(|found| Reverse(found.modified));
    all.into_iter().take(TRANSCRIPTS_SEARCHED).filter(|found| {
        let folder =
            transcript::opening(&found.path).ok().flatten().and_then(|opening| opening.cwd);
        let is_here = |folder: &Path| {
            !space.excludes(folder)
                && Project::find(space.env, folder)
                    .is_ok_and(|project| project.id == space.project.id)
        };
        folder.is_some_and(|folder| is_here(Path::new(&folder)))
            && !space.is_forgotten(&hash::token(&found.session_id))
    })
}

/// A fork's turn may be in its parent's log.
fn is_stored(
    space: &Workspace<'_>,
    found: &Found,
    root: Option<&str>,
    turn: &Turn,
) -> Result<bool> {
    let checkpoints = space.store.checkpoints()?.into_iter().map(|file| file.path);
    let index = LogIndex::scan(&space.store)?;
    let logs = [
        index.logs_of(&hash::token(&found.session_id)),
        index.logs_with_root(root.unwrap_or_default()),
    ];
    let mut documents =
        logs.concat().into_iter().chain(checkpoints).filter_map(|path| Stored::read(&path).ok());
    Ok(documents.any(|stored| stored.document.turns().any(|kept| kept.id() == Some(&turn.id))))
}

fn check_checkpoints(space: &Workspace<'_>) -> Vec<Finding> {
    let Waiting { recoverable, stuck } =
        match Record::all(space.env).and_then(|all| orphans::survey(space, &all)) {
            Ok(groups) => Waiting::among(&groups),
            Err(error) => return vec![Finding::of_error("checkpoints", &error)],
        };
    if recoverable == 0 && stuck.is_empty() {
        return vec![Finding::ok("checkpoints", "none is stale")];
    }
    let stale = (recoverable > 0).then(|| {
        let message = format!("left by {} with no log", text::count(recoverable, "ended session"));
        Finding::warning("checkpoints", message, "run `wrapup recover --orphans`")
            .fixed_by(Fix::RecoverOrphans)
    });
    let stuck = stuck.into_iter().map(|it| Finding::warning("checkpoints", it.message, it.remedy));
    stale.into_iter().chain(stuck).collect()
}

fn check_threads(space: &Workspace<'_>) -> Vec<Finding> {
    match overview::warnings(space) {
        Ok(warnings) => warnings
            .into_iter()
            .map(|it| Finding::warning("thread", it.message, it.remedy))
            .collect(),
        Err(error) => vec![Finding::of_error("thread", &error)],
    }
}

fn check_errors(env: &Env) -> Finding {
    let mut failures = errors::all(env);
    failures.retain(|failure| env.now - failure.at < RECENT_ERRORS);
    let Some(last) = failures.last() else {
        return Finding::ok("errors", "no hook failed in the last week");
    };
    let (count, age) =
        (text::count(failures.len(), "hook failure"), text::age((env.now - last.at).num_minutes()));
    let remedy = format!(
        "mend the cause; the next hook catches up. All are in {}, which you may delete",
        env.display(&errors::path(env))
    );
    Finding::warning(
        "errors",
        format!("{count} in the last week; {age} ago: {}", last.message),
        remedy,
    )
}
