//! Works out every change before making any, so that a dry run shows just what a real one does.
//!
//! The receipt is written first and removed last, so a run that was killed can simply be repeated.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::base::{files, hash};
use wrapup::{Env, Result};

use super::programs;
use super::receipt::{self, Receipt};
use super::settings::Settings;
use super::skills::{Installed, Skill};
use super::target::Target;

const SKILL_FILE: &str = "SKILL.md";

#[derive(Serialize)]
pub struct Plan {
    #[serde(flatten)]
    pub target: Target,
    /// The events that have a hook afterwards.
    pub events: Vec<&'static str>,
    /// The change to the settings, as a unified diff.
    pub diff: String,
    pub backup: Option<PathBuf>,
    pub skills_written: Vec<String>,
    pub skills_removed: Vec<String>,
    /// What the user should know or do.
    pub notes: Vec<String>,
    /// Each file with its new content, or none to delete it.
    #[serde(skip)]
    steps: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Plan {
    pub fn install(env: &Env, target: Target) -> Result<Self> {
        let mut settings = open(env, &target)?;
        let mut plan = Self::new(target);
        plan.register_hooks(env, &mut settings)?;
        let rules = plan.write_skills(env)?;
        plan.remove_skills(|name| Skill::all().all(|skill| skill.name != name))?;
        if plan.target.client == Client::Claude {
            settings.allow_only(&rules)?;
        }
        let skill_steps = std::mem::take(&mut plan.steps);
        if plan.write_settings(env, &settings) {
            let receipt = Receipt::path(env, &plan.target.settings);
            plan.steps.insert(0, (receipt, Some(settings.receipt.into_bytes())));
        }
        plan.steps.extend(skill_steps);
        if programs::on_path(env, "wrapup").is_none() {
            plan.notes.push(
                "`wrapup` is not on PATH. Capture works, but the skills need it there".into(),
            );
        }
        Ok(plan)
    }

    pub fn uninstall(env: &Env, target: Target) -> Result<Self> {
        let mut settings = open(env, &target)?;
        for event in target.events() {
            settings.unregister(event);
        }
        settings.allow_only(&BTreeSet::new())?;
        let mut plan = Self::new(target);
        let mut others = Target::all(env);
        others.retain(|other| other.settings != plan.target.settings && is_registered(other));
        if others.iter().all(|other| other.skills != plan.target.skills) {
            plan.remove_skills(|_| true)?;
        }
        plan.notes.extend(others.iter().map(|other| {
            format!(
                "still registered in {}: `{}`",
                env.display(&other.settings),
                other.invocation("uninstall")
            )
        }));
        plan.write_settings(env, &settings);
        plan.steps.push((Receipt::path(env, &plan.target.settings), None));
        Ok(plan)
    }

    pub fn changes_something(&self) -> bool {
        !(self.diff.is_empty() && self.skills_written.is_empty() && self.skills_removed.is_empty())
    }

    pub fn apply(&self) -> Result<()> {
        for (path, content) in &self.steps {
            match content {
                Some(bytes) => files::write(path, bytes)?,
                None => {
                    files::discard(&files::landing_place(path))?;
                    self.remove_emptied_folders(path);
                }
            }
        }
        Ok(())
    }

    fn remove_emptied_folders(&self, deleted: &Path) {
        for folder in
            deleted.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.target.skills))
        {
            // This fails, as it should, for a folder that holds anything.
            let _ = std::fs::remove_dir(folder);
        }
    }

    fn new(target: Target) -> Self {
        Self {
            target,
            events: Vec::new(),
            diff: String::new(),
            backup: None,
            skills_written: Vec::new(),
            skills_removed: Vec::new(),
            notes: Vec::new(),
            steps: Vec::new(),
        }
    }

    fn register_hooks(&mut self, env: &Env, settings: &mut Settings) -> Result<()> {
        let version = self.target.client_version(env);
        let mut left_out = Vec::new();
        for event in self.target.events() {
            let known = match (event.since, version) {
                (None, _) => true,
                (Some(since), Some(version)) => version >= since,
                // With no client to ask, what an earlier run found stands.
                (Some(_), None) => !settings.entries(event).is_empty(),
            };
            if known {
                settings.register(event, &self.target.command(env, event.hook)?)?;
                self.events.push(event.name);
            } else {
                settings.unregister(event);
                left_out.push(event.name);
            }
        }
        if !left_out.is_empty() {
            let why = if version.is_some() {
                "this `claude` may be too old"
            } else {
                "no `claude` on PATH told its version"
            };
            self.notes.push(format!(
                "{} left out, since {why}. \
                 A turn that is cut short is saved by the next hook instead",
                left_out.join(" and ")
            ));
        }
        Ok(())
    }

    /// Returns the permission rules for the skills that are wrapup's.
    fn write_skills(&mut self, env: &Env) -> Result<BTreeSet<String>> {
        let mut rules = BTreeSet::new();
        for skill in Skill::all() {
            let file = self.target.skills.join(skill.name).join(SKILL_FILE);
            let text = skill.text(self.target.client);
            let kept = |why| {
                format!("{} {why}, so it was kept. Remove it to get wrapup's", env.display(&file))
            };
            match Installed::at(&file)? {
                Installed::UsersOwn => {
                    self.notes.push(kept("is a skill of your own"));
                    continue;
                }
                Installed::Edited => self.notes.push(kept("was edited")),
                Installed::Untouched(old) if old == text => {}
                Installed::Absent | Installed::Untouched(_) => {
                    self.skills_written.push(skill.name.to_owned());
                    self.steps.push((file, Some(text.into_bytes())));
                }
            }
            rules.extend(skill.rules());
        }
        Ok(rules)
    }

    fn remove_skills(&mut self, unwanted: impl Fn(&str) -> bool) -> Result<()> {
        let names = BTreeSet::from_iter(files::names_in(&self.target.skills)?);
        for name in names.into_iter().filter(|name| unwanted(name)) {
            let file = self.target.skills.join(&name).join(SKILL_FILE);
            match Installed::at(&file)? {
                Installed::Untouched(_) => {
                    self.skills_removed.push(name);
                    self.steps.push((file, None));
                }
                Installed::Edited => {
                    self.notes.push(format!("{} was edited, so it was kept", file.display()))
                }
                Installed::Absent | Installed::UsersOwn => {}
            }
        }
        Ok(())
    }

    /// Returns whether the settings change.
    fn write_settings(&mut self, env: &Env, settings: &Settings) -> bool {
        let (path, new) = (&self.target.settings, settings.result());
        if new == settings.original {
            return false;
        }
        let encode = |text: &String| settings.encoding.encode(text);
        // Not beside the file: settings hold keys, and there a copy could be committed.
        if let Some(old) = settings.original.as_ref().map(encode) {
            let name = format!("{}.{}.backup", files::name_of(path), hash::prefix(&old, 8));
            let backup = receipt::folder(env, path).join(name);
            self.steps.push((backup.clone(), Some(old)));
            self.backup = Some(backup);
        }
        self.steps.push((path.clone(), new.as_ref().map(encode)));
        let [old, new] = [&settings.original, &new].map(|text| text.as_deref().unwrap_or_default());
        // No context lines, which might show the keys in `env`.
        let diff = similar::TextDiff::from_lines(old, new);
        self.diff = diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
        true
    }
}

pub fn is_registered(target: &Target) -> bool {
    Settings::read(target).is_ok_and(|settings| settings.has_hooks(target))
}

/// The settings, with the receipt of an earlier install or the best guess at it.
fn open(env: &Env, target: &Target) -> Result<Settings> {
    let mut settings = Settings::read(target)?;
    match Receipt::load(&Receipt::path(env, &target.settings))? {
        Some(receipt) if settings.has_hooks(target) => settings.receipt = receipt,
        None if settings.has_hooks(target) => {
            settings.receipt.rules = Skill::all().flat_map(|skill| skill.rules()).collect();
        }
        // The hooks were removed by hand, or never added. Rules may be left.
        earlier => {
            settings.start_receipt();
            settings.receipt.rules = earlier.unwrap_or_default().rules;
        }
    }
    Ok(settings)
}
