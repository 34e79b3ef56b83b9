//! A model's draft in a log: one section of its own, labelled until a person verifies it.
//!
//! The model reads the log's story and never its evidence. No other section is touched.

use std::sync::OnceLock;

use chrono::{DateTime, Local};

use crate::Env;
use crate::config::Config;
use crate::facts::model::Ending;
use crate::features::backfill::services::model::{Drafter, Failure, Mask, Prose};
use crate::log::escape::{self, code, inline};
use crate::log::{Document, Heading, Item, Kind, Section};
use crate::redact::Redactor;

const DRAFT: &str = "Draft Summary";
const REVIEWED: &str = "Reviewed Summary";
const DRAFTED_BY: &str = "Drafted by the model ";
const UNCHECKED: &str = ", and not verified.";
const NO_DRAFT: &str = "No draft from the model ";

pub struct Author {
    drafter: Drafter,
    redactor: Redactor,
    id_patterns: Vec<String>,
    now: DateTime<Local>,
    /// A model that is absent or slow is asked once a run.
    unavailable: OnceLock<Failure>,
}

impl Author {
    pub fn configured(env: &Env, config: &Config) -> Option<Self> {
        // A log may keep secrets by the user's choice; a model is sent none.
        let redact = crate::config::Redact { enabled: true, ..config.redact.clone() };
        Some(Self {
            drafter: Drafter::configured(env, &config.model)?,
            redactor: Redactor::new(&redact),
            id_patterns: config.recover.id_patterns.clone(),
            now: env.now,
            unavailable: OnceLock::new(),
        })
    }

    pub fn draft(&self, log: &Document) -> Result<Prose, Failure> {
        if let Some(failure) = self.unavailable.get() {
            return Err(failure.clone());
        }
        let mask = Mask::new(&self.id_patterns, evidence(log));
        self.drafter.draft(&self.redactor.redact(&story(log)), &mask).inspect_err(|failure| {
            if matches!(failure, Failure::Unavailable(_)) {
                self.unavailable.get_or_init(|| failure.clone());
            }
        })
    }

    /// Puts a draft in place of an earlier one. A failure gets its line only where there is no
    /// draft yet. Returns whether the log changed.
    pub fn place(&self, log: &mut Document, drafted: &Result<Prose, Failure>) -> bool {
        let has_draft = log
            .sections
            .iter()
            .filter(|section| is_draft(section))
            .flat_map(Section::items)
            .any(|item| item.text.starts_with(DRAFTED_BY));
        if drafted.is_err() && has_draft {
            return false;
        }
        remove_draft(log);
        let at = log.sections.iter().position(is_draft).unwrap_or_else(|| {
            let state = |section: &&Section| section.known == Some(Heading::WhereItStopped);
            let at = log.sections.iter().take_while(state).count();
            let section = Section {
                name: DRAFT.to_owned(),
                known: None,
                loose: Vec::new(),
                blocks: Vec::new(),
            };
            log.sections.insert(at, section);
            at
        });
        let items =
            self.lines(drafted).into_iter().map(|text| Item::written(text, Kind::Draft, self.now));
        log.sections[at].loose.splice(..0, items);
        true
    }

    fn lines(&self, drafted: &Result<Prose, Failure>) -> Vec<String> {
        let model = code(self.drafter.name());
        let text = |sentence: &str| inline(&self.redactor.redact(sentence));
        match drafted {
            Err(failure) => vec![format!("{NO_DRAFT}{model}: {}.", inline(&failure.to_string()))],
            Ok(prose) => {
                let mut lines =
                    vec![format!("{DRAFTED_BY}{model}{UNCHECKED}\n\n> {}", text(&prose.summary))];
                for (name, items) in prose.lists() {
                    lines.extend(items.iter().map(|item| format!("- {name}: {}", text(item))));
                }
                lines
            }
        }
    }
}

fn is_draft(section: &Section) -> bool {
    section.name.eq_ignore_ascii_case(DRAFT)
}

/// Takes out what the model wrote. What a person has edited or added there stays.
pub fn remove_draft(log: &mut Document) {
    // An item's id is a hash of its kind and its first wording, whatever the time.
    let is_edited = |item: &Item| {
        Item::written(item.text.clone(), Kind::Draft, DateTime::default()).id() != item.id()
    };
    for section in log.sections.iter_mut().filter(|section| is_draft(section)) {
        section.loose.retain(is_edited);
    }
    log.sections.retain(|section| !is_draft(section) || section.items().next().is_some());
}

/// Takes the draft labels off. Returns whether there were any.
pub fn mark_verified(log: &mut Document) -> bool {
    let Some(section) = log.sections.iter_mut().find(|section| is_draft(section)) else {
        return false;
    };
    section.loose.retain(|item| !item.text.starts_with(NO_DRAFT));
    section.name = REVIEWED.to_owned();
    for item in &mut section.loose {
        if item.text.starts_with(DRAFTED_BY) {
            item.text = item.text.replacen(UNCHECKED, ", and verified.", 1);
        }
        if let Some(mark) = item.mark.as_mut().filter(|mark| mark.kind == Kind::Draft) {
            mark.kind = Kind::Wrap;
        }
    }
    log.sections.retain(|section| section.name != REVIEWED || section.items().next().is_some());
    true
}

/// What was asked, answered and decided, with the ending last. Code keeps its fences, by which the
/// mask knows it.
fn story(log: &Document) -> String {
    let mut story = String::new();
    for turn in log.logged_turns() {
        story.extend(["Request: ", &turn.request.text, "\n"]);
        let said = turn.follow_ups.iter().chain(&turn.plans).chain(&turn.replies);
        said.chain(&turn.last_words).for_each(|text| story.extend([text, "\n"]));
    }
    let is_prose =
        |section: &&Section| !is_draft(section) && !section.known.is_some_and(Heading::is_evidence);
    for section in log.sections.iter().filter(is_prose) {
        let is_written = |item: &&Item| !matches!(item.kind(), Some(Kind::Turn | Kind::State));
        for item in section.items().filter(is_written) {
            story.extend([&section.name, ": ", item.content(), "\n"]);
        }
    }
    story.extend(log.ending().map(Ending::sentence));
    story
}

/// The commands, paths and servers that the log lists, which prose may name without quotes.
fn evidence(log: &Document) -> Vec<String> {
    let listed =
        [Heading::Files, Heading::Commands, Heading::Servers].map(|heading| log.items(heading));
    let spans = listed.into_iter().flatten().filter_map(|item| escape::split_code(item.content()));
    spans.map(|(fact, _)| fact.to_owned()).collect()
}
