//! What the user has been told already, so that advice is given once.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Lines, line_of, overwrite};
use crate::base::hash;
use crate::{Env, Result};

const REMEMBERED: usize = 200;
/// After so many nudges in a row with no wrap-up, the nudge rests.
const IGNORED_NUDGES: u32 = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notices {
    /// Hashes of the latest things said once.
    #[serde(rename = "told")]
    shown: Vec<String>,
    /// Nudges since the last wrap-up.
    pub nudges: u32,
    /// When the wrap rate was last looked at, and when the user was last reminded of it.
    pub rate_checked_at: Option<DateTime<Utc>>,
    pub rate_reminded_at: Option<DateTime<Utc>>,
}

fn path(env: &Env) -> PathBuf {
    super::dir(env).join("notices")
}

impl Notices {
    pub fn read(env: &Env) -> Self {
        Lines::of(&path(env)).next().unwrap_or_default()
    }

    pub fn save(&self, env: &Env) -> Result<()> {
        overwrite(&path(env), &line_of(self)?)
    }

    /// True the first time that it is asked about a subject.
    pub fn first_time(&mut self, subject: &str) -> bool {
        let key = hash::prefix(subject, 10);
        let is_new = !self.shown.contains(&key);
        if is_new {
            self.shown.drain(..self.shown.len().saturating_sub(REMEMBERED - 1));
            self.shown.push(key);
        }
        is_new
    }

    pub fn nudge_rests(&self) -> bool {
        self.nudges >= IGNORED_NUDGES
    }
}
