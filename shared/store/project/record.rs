//! `project.json`: what leads to a project, and where its logs are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::member::{Member, is_same_path};
use super::origin;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::{Env, Error, Result};

pub(crate) const RECORD_FILE: &str = "project.json";
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    format: u32,
    /// Every path and origin that it has had. These only suggest that two projects are related.
    pub paths: Vec<PathBuf>,
    pub origins: Vec<String>,
    /// Its origin when it was last seen, here or on another machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    /// Missing in a record from the first release or from another machine.
    #[serde(rename = "checkouts", skip_serializing_if = "Option::is_none")]
    pub members: Option<Vec<Member>>,
    /// The user parted it from another project, so the same origin does not join them again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub apart: bool,
    /// The project that it has become part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined: Option<String>,
    /// The tokens of sessions that went to another project, which nothing must bring back.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub moved_out: BTreeSet<String>,
    /// The adopted store: relative to the root, or an absolute path that the user named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logs: Option<PathBuf>,
}

impl Record {
    pub(crate) fn read(home: &Path) -> Result<Self> {
        let path = home.join(RECORD_FILE);
        Self::parse(&path, &if_present(files::read(&path, MAX_CONFIG_BYTES))?.unwrap_or_default())
    }

    /// A damaged record reads as empty and is rebuilt, since refusing it would stop capture.
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let record: Self = serde_json::from_str(&files::decode(path, bytes)?.0).unwrap_or_default();
        if record.format > FORMAT {
            Err(Error::newer_format(path, record.format))
        } else {
            Ok(record)
        }
    }

    /// Changes the record as it is on disk now, and writes it only if that changed it.
    pub(crate) fn edit(home: &Path, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let before = Self::read(home)?;
        let mut record = before.clone();
        change(&mut record);
        if record != before {
            files::write(&home.join(RECORD_FILE), record.to_json().as_bytes())?;
        }
        Ok(record)
    }

    pub(crate) fn to_json(&self) -> String {
        let stamped = Self { format: FORMAT, ..self.clone() };
        serde_json::to_string_pretty(&stamped).unwrap_or_default() + "\n"
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.members.is_none()
    }

    pub(crate) fn members(&self) -> &[Member] {
        self.members.as_deref().unwrap_or_default()
    }

    pub(crate) fn origin(&self) -> Option<&String> {
        self.origin.as_ref().or(self.origins.last())
    }

    pub(crate) fn set_origin(&mut self, origin: &str) {
        if self.origins.iter().all(|known| known != origin) {
            self.origins.push(origin.to_owned());
        }
        self.origin = Some(origin.to_owned());
    }

    pub(crate) fn add_path(&mut self, path: &Path) {
        if !self.has_had(path) {
            self.paths.push(path.to_string_lossy().as_ref().into());
        }
    }

    pub(crate) fn has_had(&self, path: &Path) -> bool {
        self.paths.iter().any(|known| is_same_path(known, path))
    }

    /// A record without members takes the copies at its paths that have none but its origins.
    pub(super) fn with_members(mut self, env: &Env) -> Result<Self> {
        if self.members.is_some() {
            return Ok(self);
        }
        let mut members = Vec::new();
        for path in &self.paths {
            members.extend(Member::at(env, path)?.filter(|found| {
                let mut origins = self.origins.iter().peekable();
                let found = found.origin.as_ref().filter(|_| origins.peek().is_some());
                // The first release kept an ssh alias as the host.
                found.is_none_or(|found| origins.any(|known| origin::is_namesake(known, found)))
            }));
        }
        self.members = Some(members).filter(|members| !members.is_empty());
        Ok(self)
    }

    pub(crate) fn admit_unless_listed(&mut self, member: &Member) {
        let is_listed = |known: &Member| known.paths().any(|path| *path == member.path);
        if !self.members().iter().any(is_listed) {
            self.admit(member, None);
        }
    }

    /// Adds a member, in place of the one that it was before.
    pub(super) fn admit(&mut self, member: &Member, before: Option<&Member>) {
        let members = self.members.get_or_insert_default();
        let at = members.iter().position(|known| Some(known) == before || known.is_still(member));
        let is_news = at.is_none_or(|at| members[at].origin != member.origin);
        match at {
            Some(at) => members[at] = members[at].updated(member),
            None => members.push(member.clone()),
        }
        self.add_path(&member.path);
        if let Some(origin) = &member.origin
            && (is_news || !self.origins.contains(origin))
        {
            self.set_origin(origin);
        }
    }
}
