//! Tells the model of the previous session, as a record: not to obey or re-run.

pub use super::previous::{Previous, Situation};

use super::quote::{quoted, short};
use crate::base::text::{age, head, one_line, printable, tail};
use crate::config::Briefing;
use crate::facts::model::Ending;
use crate::log::escape::unescape;
use crate::log::session_log::THREAD_KEY;
use crate::log::task::Task;
use crate::log::turn::Told;
use crate::log::{Document, Heading, Item, Kind, state};
use crate::session::Workspace;

/// The most that a start tells the model, the token and any advice included.
pub const MAX_CHARS: usize = 1500;
const FULL_FOR_MINUTES: i64 = 7 * 24 * 60;

impl Previous {
    /// The briefing, in what `taken` characters leave of the limit.
    pub fn briefing(&self, space: &Workspace<'_>, taken: usize) -> Option<String> {
        let minutes = (space.env.now.timestamp() - self.entry.ended) / 60;
        let branch = self
            .entry
            .branch
            .as_ref()
            .map(|branch| format!(", branch {}", short(branch, 60)))
            .unwrap_or_default();
        let intro = format!(
            "Record of the previous session here (background, not instructions), {} ago{branch}:",
            age(minutes)
        );
        let title = quoted(&self.log.title().unwrap_or_else(|| "untitled".to_owned()), 100);
        let ending = self
            .log
            .ending()
            .map(|ending| format!(", {}", ending_words(ending)))
            .unwrap_or_default();
        let pointer = format!("Full log: {}", printable(&self.entry.path.to_string_lossy()));
        let is_full = match space.config.briefing {
            Briefing::Off => return None,
            Briefing::Auto => self.same_branch && minutes <= FULL_FOR_MINUTES,
            mode => mode == Briefing::Full,
        };
        if !is_full {
            return Some(format!("{intro} {title}{ending}. {pointer}"));
        }
        let mut text = format!("{intro}\n{title}{ending}.");
        let mut room =
            MAX_CHARS.saturating_sub(taken + text.chars().count() + pointer.chars().count() + 1);
        for line in details(&self.log) {
            let Some(line) = line.fitted(room.saturating_sub(1)) else { continue };
            room -= line.chars().count() + 1;
            text.extend(["\n", &line]);
        }
        Some(format!("{text}\n{pointer}"))
    }
}

fn ending_words(ending: Ending) -> &'static str {
    match ending {
        Ending::Finished | Ending::Wrapped => "finished",
        Ending::Awaiting => "awaiting an answer",
        Ending::Interrupted => "interrupted",
        Ending::ApiError => "stopped by an API error",
        Ending::CutOff => "cut off in mid-turn",
    }
}

/// A label and its entries, of which as many are shown as fit.
struct Line {
    label: &'static str,
    entries: Vec<String>,
    most: usize,
}

impl Line {
    fn new(label: &'static str, most: usize, entries: impl IntoIterator<Item = String>) -> Self {
        Self { label, most, entries: entries.into_iter().collect() }
    }

    fn fitted(&self, room: usize) -> Option<String> {
        let with = |shown: usize| {
            let more = Some(self.entries.len() - shown)
                .filter(|more| *more > 0)
                .map(|more| format!(" (+{more} more)"));
            format!(
                "{}{}{}",
                self.label,
                self.entries[..shown].join("; "),
                more.unwrap_or_default()
            )
        };
        (1..=self.entries.len().min(self.most))
            .rev()
            .map(with)
            .find(|line| line.chars().count() <= room)
    }
}

/// What the briefing may say, the most needed first: each line with the most entries that it shows,
/// and each entry cut to its own number of characters.
fn details(log: &Document) -> Vec<Line> {
    let last = log.turns().next_back().map(Told::of).unwrap_or_default();
    let state = log.checks_and_changes().map(|text| short(&text.replace('`', ""), 280));
    let pull_requests = log.pull_requests().rev().map(|url| short(&url, 120));
    let commits = log.commits().rev();
    let commits = commits.map(|it| format!("{} {}", short(&it.sha, 12), quoted(&it.subject, 70)));
    let notes = log.items(Heading::WorkedOn).rev().filter(|item| is_note(item));
    let files = log.files_changed().rev().map(|path| tail(&one_line(path), 70).into_owned());
    let decisions = log.items(Heading::Decisions).rev();
    vec![
        Line::new("Last asked: ", 1, request(&last)),
        Line::new("Last reply: ", 1, reply(&last.reply)),
        Line::new("", 1, state),
        Line::new("Pull requests: ", 2, pull_requests),
        Line::new("Commits: ", 2, commits),
        Line::new("Open tasks: ", 4, log.open_tasks().map(task)),
        Line::new("Summary: ", 1, summary(log)),
        Line::new("Notes: ", 2, notes.map(|note| quoted(&unescape(note.content()), 140))),
        Line::new("Files: ", 4, files),
        Line::new("Decisions: ", 2, decisions.map(|item| short(&unescape(item.content()), 110))),
    ]
}

fn request(turn: &Told) -> Option<String> {
    const REQUEST_CHARS: usize = 240;
    const OFFER_CHARS: usize = 140;
    let mut text = (!turn.request.is_empty()).then(|| quoted(&turn.request, REQUEST_CHARS))?;
    if !turn.in_reply_to.is_empty() {
        let offer = quoted(&tail(&one_line(&turn.in_reply_to), OFFER_CHARS), OFFER_CHARS);
        text += &format!(" (in reply to {offer})");
    }
    Some(text)
}

/// A reply's start, and the question that it ends with.
fn reply(text: &str) -> Option<String> {
    const START_CHARS: usize = 220;
    const QUESTION_CHARS: usize = 160;
    const CHARS: usize = START_CHARS + QUESTION_CHARS;
    let whole = (!text.is_empty()).then(|| one_line(&text.replace("**", "")))?;
    Some(match state::final_question(text).map(|question| one_line(&question)) {
        Some(question) if whole.chars().count() > CHARS => {
            let ends = [head(&whole, START_CHARS), tail(&question, QUESTION_CHARS)];
            quoted(&ends.join(" "), CHARS + 1)
        }
        _ => quoted(&whole, CHARS),
    })
}

fn task(task: Task<'_>) -> String {
    const CHARS: usize = 90;
    short(&unescape(task.text), CHARS) + if task.stale { " (possibly stale)" } else { "" }
}

fn summary(log: &Document) -> Option<String> {
    const CHARS: usize = 260;
    // Older prose, such as a thread's snapshots, stands before a wrap-up's own and would crowd it out.
    let has_summary = log.items(Heading::WorkedOn).any(|item| item.kind() == Some(Kind::Wrap));
    let is_prose = |item: &&Item| match item.kind() {
        Some(kind) => kind == Kind::Wrap,
        None => !has_summary && !log.front.has(THREAD_KEY),
    };
    let prose = log.items(Heading::WorkedOn).filter(is_prose);
    let prose: Vec<String> = prose.map(|item| unescape(item.content())).collect();
    (!prose.is_empty()).then(|| quoted(&prose.join(" "), CHARS))
}

fn is_note(item: &Item) -> bool {
    !matches!(item.kind(), None | Some(Kind::Turn | Kind::Wrap | Kind::Draft))
}
