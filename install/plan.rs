//! Works out every change before making any, so that a dry run shows just what a real one does.
//!
//! The receipt is written first and removed last, so a run that was killed can simply be repeated.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::base::encoding::Encoding;
use wrapup::base::error::if_present;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::base::hash;
use wrapup::{Env, Result};

use super::access::{self, Grants};
use super::programs;
use super::receipt::{self, Receipt};
use super::settings::Settings;
use super::skills::{Installed, Skill};
use super::target::{Scope, Target};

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
    /// The changes to the client's other files: its sandbox and its policies.
    pub other_files: Vec<FileChange>,
    pub skills_written: Vec<String>,
    pub skills_removed: Vec<String>,
    /// What the user should know or do.
    pub notes: Vec<String>,
    /// Each file with its new content, or none to delete it.
    #[serde(skip)]
    steps: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// A client opens only what exists. It is never removed, since another may still name it.
    #[serde(skip)]
    drafts: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    /// What wrapup's entry in it is for.
    pub purpose: &'static str,
    pub diff: String,
    pub backup: Option<PathBuf>,
}

impl Plan {
    pub fn install(env: &Env, target: Target) -> Result<Self> {
        let mut settings = open(env, &target)?;
        let mut plan = Self::new(target);
        plan.register_hooks(env, &mut settings)?;
        let grants = Grants::for_skills(plan.write_skills(env)?);
        plan.remove_skills(|name| Skill::all().all(|skill| skill.name != name))?;
        let skill_steps = std::mem::take(&mut plan.steps);
        plan.set_access(env, &mut settings, Some(&grants))?;
        plan.write_settings(env, &settings);
        if !plan.steps.is_empty() {
            let receipt = Receipt::path(env, &plan.target.settings);
            plan.steps.insert(0, (receipt, Some(settings.receipt.into_bytes())));
        }
        plan.steps.extend(skill_steps);
        plan.drafts = Some(env.drafts_dir());
        plan.notes.extend(access::left_to_user_scope(env, &plan.target)?);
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
        let mut plan = Self::new(target);
        plan.set_access(env, &mut settings, None)?;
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

    pub fn is_install(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn changes_something(&self) -> bool {
        let skills = self.skills_written.len() + self.skills_removed.len();
        !self.diff.is_empty() || !self.other_files.is_empty() || skills > 0
    }

    pub fn apply(&self) -> Result<()> {
        self.drafts.iter().try_for_each(|folder| files::create_dir(folder))?;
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
            other_files: Vec::new(),
            drafts: None,
            skills_written: Vec::new(),
            skills_removed: Vec::new(),
            notes: Vec::new(),
            steps: Vec::new(),
        }
    }

    fn register_hooks(&mut self, env: &Env, settings: &mut Settings) -> Result<()> {
        let version = self.target.client_version(env);
        let form = self.target.form(version);
        let mut left_out = Vec::new();
        for event in self.target.events() {
            let is_supported = match (event.since, version) {
                (None, _) => true,
                (Some(since), Some(version)) => version >= since,
                // With no client to ask, what an earlier run found stands.
                (Some(_), None) => !settings.entries(event).is_empty(),
            };
            if is_supported {
                let program = self.target.program(env, event.hook)?;
                settings.register(event, &form.command(&program, self.target.client), form)?;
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

    /// Gives the skills what they need, or with no `grants` takes it back.
    fn set_access(
        &mut self,
        env: &Env,
        settings: &mut Settings,
        grants: Option<&Grants>,
    ) -> Result<()> {
        let client = self.target.client;
        if client == Client::Claude {
            settings.allow_only(&grants.map(Grants::claude_rules).unwrap_or_default())?;
            let drafts = grants.map(|_| access::DRAFTS.to_owned());
            settings.open_only(access::CLAUDE_WRITABLE, &BTreeSet::from_iter(drafts))?;
        }
        if let Some(file) = access::gemini_policy_file(env, &self.target) {
            let old = if_present(files::read_text(&file, MAX_CONFIG_BYTES))?;
            let new = grants.map(|grants| grants.gemini_policy(env));
            let change = self.rewrite(env, &file, old, new, Encoding::default());
            let purpose = "the skills' permissions";
            self.other_files.extend(change.map(|change| FileChange { purpose, ..change }));
        }
        if self.target.scope == Scope::User
            && let Some(list) = access::sandbox_list(env, client)?
        {
            let drafts = env.drafts_dir().to_string_lossy().into_owned();
            let depth = &mut settings.receipt.sandbox_list_depth;
            let new = match (grants, list.entries().contains(&&*drafts)) {
                (Some(_), false) => {
                    *depth = list.depth();
                    Some(list.with(&drafts)?)
                }
                (None, true) => list.without(&drafts, *depth),
                _ => return Ok(()),
            };
            let change = self.rewrite(env, &list.path, list.original, new, list.encoding);
            let purpose = "sandbox access to ~/.wrapup/drafts";
            self.other_files.extend(change.map(|change| FileChange { purpose, ..change }));
        }
        Ok(())
    }

    /// Returns the skills that are wrapup's.
    fn write_skills(&mut self, env: &Env) -> Result<Vec<Skill>> {
        let mut ours = Vec::new();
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
            ours.push(skill);
        }
        Ok(ours)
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

    fn write_settings(&mut self, env: &Env, settings: &Settings) {
        let (path, old) = (self.target.settings.clone(), settings.original.clone());
        if let Some(change) = self.rewrite(env, &path, old, settings.result(), settings.encoding) {
            (self.diff, self.backup) = (change.diff, change.backup);
        }
    }

    /// Adds the steps that back a file up and replace it, unless nothing changes.
    fn rewrite(
        &mut self,
        env: &Env,
        path: &Path,
        old: Option<String>,
        new: Option<String>,
        encoding: Encoding,
    ) -> Option<FileChange> {
        if new == old {
            return None;
        }
        // Not beside the file: settings hold keys, and there a copy could be committed.
        let backup = old.as_deref().map(|text| encoding.encode(text)).map(|bytes| {
            let name = format!("{}.{}.backup", files::name_of(path), hash::prefix(&bytes, 8));
            let backup = receipt::folder(env, &self.target.settings).join(name);
            self.steps.push((backup.clone(), Some(bytes)));
            backup
        });
        self.steps.push((path.to_owned(), new.as_deref().map(|text| encoding.encode(text))));
        let [old, new] = [&old, &new].map(|text| text.as_deref().unwrap_or_default());
        // No context lines, which might show the keys in `env`.
        let diff = similar::TextDiff::from_lines(old, new);
        let diff = diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
        Some(FileChange { path: path.to_owned(), purpose: "hooks", diff, backup })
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
            settings.receipt.rules = Grants::for_skills(Skill::all()).claude_rules();
            settings.receipt.folders = [access::DRAFTS.to_owned()].into();
        }
        // The hooks were removed by hand, or never added. The rest may be left.
        earlier => settings.start_receipt(earlier.unwrap_or_default()),
    }
    Ok(settings)
}
