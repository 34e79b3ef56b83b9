//! The proposal and the approval: their JSON, and the rules that a proposal must meet.
//!
//! Invariant: [`Proposal::outcome`] is the one statement of those rules. `propose`, `review` and
//! `apply` all go through it, so none accepts what another would hold.

use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::export::Export;
use super::learnings::{FILE_NAME, HASH_DIGITS, Learnings, Lesson, is_lesson_id, is_session_id};
use super::workspace::Workspace;
use super::{MAX_FILE_BYTES, hold, hold_file, require};
use crate::base::{files, hash, text};
use crate::{Error, Result};

pub(super) const SCHEMA: u32 = 1;
const MAX_ADDITIONS: usize = 5;
pub(super) const MAX_EVIDENCE: usize = 6;
const MAX_TEXT_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Proposal {
    pub schema: u32,
    pub session_id: String,
    pub export_sha256: String,
    pub base_sha256: String,
    #[serde(default)]
    pub remove: Vec<String>,
    #[serde(deserialize_with = "objects")]
    pub add: Vec<Addition>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Addition {
    pub id: String,
    pub scope: String,
    pub lesson: String,
    pub failure: String,
    #[serde(deserialize_with = "objects")]
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub line: usize,
    pub sha256: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Approval {
    schema: u32,
    reviewed: bool,
    session_id: String,
    proposal_sha256: String,
    approved_ids: Vec<String>,
    remove_ids: Vec<String>,
}

impl Proposal {
    /// The bytes that `Learnings.md` would have, if every rule is met.
    pub(crate) fn outcome(&self, export: &Export, base: &Learnings) -> Result<Vec<u8>> {
        require_session_id(&self.session_id)?;
        require(
            self.export_sha256 == export.sha256,
            "exportSha256 is not the hash of this export; it changed, or is another file",
        )?;
        // Before the ids, so that a replay is told the real cause.
        require_base(&self.base_sha256, &base.sha256)?;
        require(!(self.add.is_empty() && self.remove.is_empty()), "the proposal is empty")?;
        let count = self.add.len();
        require(
            count <= MAX_ADDITIONS,
            format_args!("the proposal adds {count} lessons, and the limit is {MAX_ADDITIONS}"),
        )?;
        let mut lessons = base.lessons.clone();
        for id in &self.remove {
            let cause = if base.lessons.contains_key(id) { "is named twice" } else { "is unknown" };
            require(lessons.remove(id).is_some(), format_args!("removed id {id:?} {cause}"))?;
        }
        for addition in &self.add {
            let id = text::head(&addition.id, 80);
            let about = |cause| Error::Hold(format!("lesson {id:?}: {cause}"));
            addition.check(export).map_err(about)?;
            let twin = lessons.insert(addition.id.clone(), addition.to_lesson(&self.session_id));
            require(twin.is_none(), "its id is already in use").map_err(about)?;
        }
        base.render(&lessons)
    }

    pub(crate) fn added_ids(&self) -> Vec<String> {
        self.add.iter().map(|addition| addition.id.clone()).collect()
    }
}

impl Addition {
    fn check(&self, export: &Export) -> Result<()> {
        require(
            is_lesson_id(&self.id),
            "an id is 1 to 64 ASCII letters, digits and -, and not only -",
        )?;
        for (key, text) in self.texts() {
            require(!text.trim().is_empty(), format_args!("{key} is blank"))?;
            require(
                text.chars().count() <= MAX_TEXT_CHARS,
                format_args!("{key} is longer than {MAX_TEXT_CHARS} characters"),
            )?;
            let breaks =
                |c: char| c != '\t' && c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
            require(!text.contains(breaks), format_args!("{key} is not one line of plain text"))?;
        }
        require(
            (1..=MAX_EVIDENCE).contains(&self.evidence.len()),
            format_args!("it needs 1 to {MAX_EVIDENCE} evidence lines"),
        )?;
        self.evidence.iter().try_for_each(|Evidence { line, sha256 }| {
            require(
                export.line_sha256(*line)? == *sha256,
                format_args!("the hash given for line {line} does not match the export"),
            )
        })
    }

    pub(crate) fn texts(&self) -> [(&'static str, &str); 3] {
        [("scope", &self.scope), ("lesson", &self.lesson), ("failure", &self.failure)]
    }

    pub(crate) fn to_lesson(&self, session_id: &str) -> Lesson {
        let cite = |Evidence { line, sha256 }: &Evidence| format!("{line}:{sha256:.HASH_DIGITS$}");
        let hashes = self.evidence.iter().map(cite).collect::<Vec<_>>().join(", ");
        Lesson::new(&self.id, [&self.scope, &self.lesson, &self.failure, session_id, &hashes])
    }
}

impl Approval {
    pub(crate) fn of(proposal: &Proposal, proposal_sha256: String) -> Self {
        Self {
            schema: SCHEMA,
            reviewed: true,
            session_id: proposal.session_id.clone(),
            proposal_sha256,
            approved_ids: proposal.added_ids(),
            remove_ids: proposal.remove.clone(),
        }
    }

    /// Holds unless this approves all of the proposal whose bytes have that hash.
    pub(crate) fn check(&self, proposal: &Proposal, proposal_sha256: &str) -> Result<()> {
        require(self.reviewed, "the approval does not say \"reviewed\": true")?;
        require(
            self.session_id == proposal.session_id,
            "the approval's sessionId is not the proposal's",
        )?;
        require(
            self.proposal_sha256 == proposal_sha256,
            "proposalSha256 is not the hash of this proposal; review it again",
        )?;
        require(
            self.approved_ids == proposal.added_ids(),
            "approvedIds are not the ids that the proposal adds, in the same order",
        )?;
        require(
            self.remove_ids == proposal.remove,
            "removeIds are not the ids that the proposal removes, in the same order",
        )
    }
}

pub(super) fn require_session_id(id: &str) -> Result<()> {
    require(is_session_id(id), "a session id is 1 to 100 ASCII letters, digits, - and _")
}

pub(super) fn require_base(expected: &str, present: &str) -> Result<()> {
    require(
        expected == present,
        format_args!(
            "baseSha256 is not the hash of the present {FILE_NAME}; it has changed since the \
             proposal was made, or the proposal is already applied"
        ),
    )
}

/// A proposal or an approval in the project, and the hash of its exact bytes.
pub(super) fn read<T: DeserializeOwned>(workspace: &Workspace, path: &Path) -> Result<(T, String)> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let bytes = files::read(&workspace.input(path)?, MAX_FILE_BYTES).map_err(hold)?;
    let (json, _) = files::decode(path, &bytes).map_err(hold)?;
    let malformed = |cause| hold_file(path, format_args!("its JSON is not as expected: {cause}"));
    let Versioned { schema } = parse(&json).map_err(malformed)?;
    if schema != SCHEMA {
        return Err(hold_file(path, format_args!("it has schema {schema}, not {SCHEMA}")));
    }
    Ok((parse(&json).map_err(malformed)?, hash::sha256(bytes)))
}

/// The bytes of a proposal or an approval, if [`read`] would take that many.
pub(super) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes =
        serde_json::to_vec_pretty(value).map_err(|cause| Error::Hold(cause.to_string()))?;
    bytes.push(b'\n');
    require(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the proposal would pass the limit of 24 KiB; shorten its lessons",
    )?;
    Ok(bytes)
}

/// Where a session's working file goes. Naming the session keeps it from replacing another's.
pub(super) fn working_file(workspace: &Workspace, kind: &str, session_id: &str) -> Result<PathBuf> {
    workspace.output(Path::new(".claude").join(format!("lesson-{kind}-{session_id}.json")))
}

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).map(|Object(value)| value)
}

/// A struct written as a JSON object. Left to itself, serde takes an array of the values too.
struct Object<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        struct Keys<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Keys<T> {
            type Value = T;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }
        json.deserialize_map(Keys(PhantomData)).map(Self)
    }
}

fn objects<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    json: D,
) -> std::result::Result<Vec<T>, D::Error> {
    Ok(Vec::<Object<T>>::deserialize(json)?.into_iter().map(|Object(value)| value).collect())
}
