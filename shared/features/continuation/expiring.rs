//! Counts the work that would be lost for good when a client clears out its old transcripts.

use std::fmt;
use std::path::Path;

use chrono::TimeDelta;
use jsonc_parser::JsonValue;
use rayon::prelude::*;
use serde::Serialize;

use crate::base::client::Client;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::text::count;
use crate::features::backfill::{PastSession, ProjectCache, State};
use crate::transcript::Found;
use crate::{Env, transcript};

const SOON: TimeDelta = TimeDelta::days(7);
const DEFAULT_RETENTION: TimeDelta = TimeDelta::days(30);

/// The transcripts that a client will delete within a week, and whose changes no log records.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Expiring {
    pub transcripts: usize,
}

impl Expiring {
    pub const REMEDY: &str = "run `wrapup sweep --all`";

    /// None if there are none. It counts what a sweep would rescue, so a sweep clears it.
    pub fn find(env: &Env) -> Option<Self> {
        let retentions = Client::ALL.map(|client| (client, retention(env, client)));
        let is_due = |found: &&Found| {
            let age = env.now.to_utc() - found.modified;
            let kept = retentions.iter().find(|(client, _)| *client == found.client);
            kept.and_then(|(_, kept)| *kept).is_some_and(|kept| age + SOON >= kept)
        };
        let projects = ProjectCache::new(env);
        let has_no_log = |found: &&Found| {
            PastSession::of(&projects, found).is_ok_and(|session| session.state == State::Orphan)
        };
        let transcripts = transcript::all(env, &mut Vec::new())
            .par_iter()
            .filter(is_due)
            .filter(has_no_log)
            .count();
        (transcripts > 0).then_some(Self { transcripts })
    }
}

impl fmt::Display for Expiring {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let transcripts = count(self.transcripts, "transcript");
        write!(formatter, "{transcripts} with no log will be deleted by the client within a week")
    }
}

/// How long a client keeps a transcript after its last change, by the user's settings. None is for ever.
fn retention(env: &Env, client: Client) -> Option<TimeDelta> {
    let set = match client {
        Client::Codex => return None,
        Client::Claude => setting(&env.claude_dir(), &["cleanupPeriodDays"])
            .and_then(|days| TimeDelta::try_days(days.parse().ok()?)),
        Client::Gemini => {
            let policy = |key| setting(&env.gemini_dir(), &["general", "sessionRetention", key]);
            if policy("enabled").is_some_and(|enabled| enabled == "false") {
                return None;
            }
            policy("maxAge").and_then(|age| gemini_age(&age))
        }
    };
    Some(set.unwrap_or(DEFAULT_RETENTION))
}

/// A plain value under some keys, as text. A file that is missing or broken sets nothing.
fn setting(folder: &Path, keys: &[&str]) -> Option<String> {
    let text = files::read_text(&folder.join("settings.json"), MAX_CONFIG_BYTES).ok()?;
    let top = jsonc_parser::parse_to_value(&text, &Default::default()).ok()??;
    let value = keys.iter().try_fold(top, |value, key| match value {
        JsonValue::Object(mut object) => object.take(key),
        _ => None,
    });
    match value? {
        JsonValue::String(text) => Some(text.into_owned()),
        JsonValue::Number(digits) => Some(digits.to_owned()),
        JsonValue::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// Such as "12h", "30d", "4w" or "6m".
fn gemini_age(text: &str) -> Option<TimeDelta> {
    [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)].into_iter().find_map(|(unit, hours)| {
        TimeDelta::try_hours(i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * hours)
    })
}
