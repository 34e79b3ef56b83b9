//! One turn as a `###` block, and that block read back.

use chrono::{DateTime, Local, Timelike};

use super::escape::{self, Headings};
use super::item::whole_seconds;
use super::{Item, Kind, Mark};
use crate::base::text::{count, head, one_line};
use crate::facts::model::{DecisionKind, Ending, RequestKind, Time, Turn};

/// A request up to the first length is its turn's heading; a longer one is quoted under its start.
const WHOLE_IN_HEADING_CHARS: usize = 160;
const HEADING_CHARS: usize = 80;
/// A quote longer than this shows its start, with the rest folded away.
const FOLD_AFTER: Size = Size { lines: 18, chars: 1600 };
const SHOWN_OF_FOLDED: Size = Size { lines: 10, chars: 900 };
/// The bytes of a block that nobody said: the time, the quote signs and what was done.
const USUAL_TRIMMINGS: usize = 120;

const ANSWERING: &str = "**In reply to:**";
const ASKED: &str = "**You:**";
const ADDED: &str = "**You added:**";
const PLAN: &str = "**Approved plan:**";
const REPLY: &str = "**Reply:**";
const LAST_WORDS: &str = "**Last said, in mid-turn:**";

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub lines: usize,
    pub chars: usize,
}

impl Size {
    /// How many of the pieces fit.
    pub fn fitting<'a>(self, pieces: impl Iterator<Item = &'a String>) -> usize {
        let (mut lines, mut chars) = (0, 0);
        let fits = |piece: &&String| {
            (lines, chars) = (
                lines + 1 + piece.bytes().filter(|byte| *byte == b'\n').count(),
                chars + piece.chars().count(),
            );
            lines <= self.lines && chars <= self.chars
        };
        pieces.take_while(fits).count()
    }
}

pub(super) fn render(turn: &Turn) -> Item {
    let title = title(turn);
    let at = turn.at.with_timezone(&Local);
    let said = turn.request.text.len() + turn.replies.iter().map(String::len).sum::<usize>();
    let mut text = String::with_capacity(said + USUAL_TRIMMINGS);
    text.extend(["### ", &start_time(turn, at), " ", &escape::inline(&title)]);
    let mut quotes: Vec<(&str, &str, Headings)> = Vec::new();
    quotes.extend(answered(turn).map(|said| (ANSWERING, said, Headings::Bold)));
    match turn.request.kind {
        RequestKind::CarriedPlan => quotes.push((PLAN, &turn.request.text, Headings::Bold)),
        _ if title != turn.request.text && !turn.request.text.is_empty() => {
            quotes.push((ASKED, &turn.request.text, Headings::Literal))
        }
        _ => {}
    }
    quotes.extend(turn.follow_ups.iter().map(|said| (ADDED, said.as_str(), Headings::Literal)));
    quotes.extend(turn.decisions.iter().filter_map(|decision| match &decision.kind {
        DecisionKind::PlanApproved { plan, .. } if !plan.is_empty() => {
            Some((PLAN, plan.as_str(), Headings::Bold))
        }
        _ => None,
    }));
    quotes.extend(turn.replies.iter().map(|reply| (REPLY, reply.as_str(), Headings::Bold)));
    quotes.extend(turn.last_words.as_deref().map(|said| (LAST_WORDS, said, Headings::Bold)));
    for (index, (label, said, headings)) in quotes.into_iter().enumerate() {
        if index > 0 || label != REPLY {
            text.extend(["\n\n", label]);
        }
        text.extend(["\n\n", &folded_quote(said, headings)]);
    }
    let activity = activity(turn);
    if !activity.is_empty() {
        text.extend(["\n\n", &activity]);
    }
    let at = Some(whole_seconds(at));
    Item::generated(
        text,
        Mark { id: Some(turn.id.clone()), at, rev: turn.rev, ..Mark::of(Kind::Turn) },
    )
}

/// The question or the offer that a very short request answers. Any other reply's end would only
/// repeat what stands just above.
fn answered(turn: &Turn) -> Option<&str> {
    let chose =
        turn.decisions.iter().any(|decision| matches!(decision.kind, DecisionKind::Choice { .. }));
    turn.in_reply_to.as_deref().filter(|said| chose || said.contains(['?', '？']))
}

pub(super) fn clock(time: Time) -> String {
    hours_and_minutes(time.with_timezone(&Local))
}

fn hours_and_minutes(at: DateTime<Local>) -> String {
    format!("{:02}:{:02}", at.hour(), at.minute())
}

fn start_time(turn: &Turn, at: DateTime<Local>) -> String {
    let new_day = turn
        .previous_at
        .is_some_and(|previous| previous.with_timezone(&Local).date_naive() != at.date_naive());
    if new_day { at.format("%b %-d, %H:%M").to_string() } else { hours_and_minutes(at) }
}

/// A turn's heading without its `###` and its time.
pub fn after_time(heading: &str) -> &str {
    match heading.split_once(':').and_then(|(_, rest)| rest.split_at_checked(2)) {
        Some((minutes, words)) if minutes.parse::<u8>().is_ok() => words.trim_start(),
        _ => heading.trim_start_matches('#').trim_start(),
    }
}

fn title(turn: &Turn) -> String {
    let request = turn.request.text.as_str();
    let start = &request[..request.floor_char_boundary(HEADING_CHARS * 10)];
    match turn.request.kind {
        RequestKind::CarriedPlan => {
            let name = start.lines().find_map(super::heading::split).map_or("", |(_, name)| name);
            let name = name.strip_prefix("Plan:").unwrap_or(name).trim();
            head(format!("Carry out the plan: {name}").trim_end_matches([':', ' ']), HEADING_CHARS)
                .into_owned()
        }
        _ if request.trim().is_empty() => "(no request)".to_owned(),
        _ if !request.contains('\n') && request.chars().nth(WHOLE_IN_HEADING_CHARS).is_none() => {
            one_line(request)
        }
        _ => head(&one_line(start), HEADING_CHARS).into_owned(),
    }
}

fn folded_quote(said: &str, headings: Headings) -> String {
    let pieces = escape::pieces(said, headings);
    if FOLD_AFTER.fitting(pieces.iter()) == pieces.len() {
        return escape::quote(&pieces);
    }
    let fitting = SHOWN_OF_FOLDED.fitting(pieces.iter());
    let cut = pieces[..fitting]
        .iter()
        .rposition(String::is_empty)
        .filter(|at| *at * 2 >= fitting)
        .unwrap_or(fitting);
    let (start, rest) = pieces.split_at(cut);
    let lines = rest.iter().map(|piece| piece.split('\n').count()).sum();
    let start = if start.is_empty() { String::new() } else { escape::quote(start) + "\n\n" };
    format!(
        "{start}<details><summary>{}</summary>\n\n{}\n\n</details>",
        count(lines, "more line"),
        escape::quote(rest)
    )
}

/// "Changed `a` · committed `3fa91c2` Limit logins".
fn activity(turn: &Turn) -> String {
    let mut parts = Vec::new();
    if !turn.replaces.is_empty() {
        parts.push(format!(
            "rewound, taking back the {} before this one",
            count(turn.replaces.len(), "turn")
        ));
    }
    if !turn.files.is_empty() {
        let files: Vec<String> = turn.files.iter().map(|file| escape::code(&file.shown)).collect();
        parts.push(format!("changed {}", files.join(", ")));
    }
    let commits = turn.commits.iter();
    parts.extend(commits.map(|commit| {
        format!("committed {} {}", escape::code(&commit.sha), escape::inline(&commit.subject))
    }));
    parts.extend(turn.pull_requests.iter().map(|url| format!("opened {}", escape::inline(url))));
    parts.extend(match turn.ending {
        Ending::Interrupted => Some("interrupted".to_owned()),
        Ending::ApiError => Some("stopped by an API error".to_owned()),
        Ending::CutOff => Some("no closing reply".to_owned()),
        Ending::Finished | Ending::Awaiting | Ending::Wrapped => None,
    });
    let mut line = parts.join(" · ");
    if let Some(first) = line.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    line
}

/// A turn's block as plain text again.
#[derive(Debug, Default, PartialEq)]
pub struct Told {
    pub request: String,
    pub in_reply_to: String,
    pub follow_ups: Vec<String>,
    /// The last closing reply; empty if there was none.
    pub reply: String,
    pub files: Vec<String>,
    /// Hash and subject.
    pub commits: Vec<(String, String)>,
}

impl Told {
    pub fn of(item: &Item) -> Self {
        let mut lines = item.text.lines();
        let heading = lines.next().unwrap_or_default();
        let title = after_time(heading);
        let mut told = Self { request: escape::unescape(title), ..Self::default() };
        let mut quotes = vec![(REPLY, String::new())];
        for line in lines.map(str::trim_end) {
            if let Some(label) = [ANSWERING, ASKED, ADDED, PLAN, REPLY, LAST_WORDS]
                .into_iter()
                .find(|label| *label == line)
            {
                quotes.push((label, String::new()));
            } else if let (Some(quoted), Some((_, said))) =
                (line.strip_prefix('>'), quotes.last_mut())
            {
                said.extend([quoted.strip_prefix(' ').unwrap_or(quoted), "\n"]);
            } else {
                told.read_activity(line);
            }
        }
        for (label, said) in quotes.into_iter().filter(|(_, said)| !said.is_empty()) {
            let said = escape::unescape(said.trim());
            match label {
                ANSWERING => told.in_reply_to = said,
                ASKED => told.request = said,
                ADDED => told.follow_ups.push(said),
                REPLY => told.reply = said,
                _ => {}
            }
        }
        told
    }

    fn read_activity(&mut self, line: &str) {
        for part in line.split(" · ") {
            match part.split_once(' ') {
                Some(("Changed" | "changed", mut rest)) => {
                    while let Some((path, after)) =
                        rest.find('`').and_then(|at| escape::split_code(&rest[at..]))
                    {
                        self.files.push(path.to_owned());
                        rest = after;
                    }
                }
                Some(("Committed" | "committed", rest)) => self.commits.extend(split_commit(rest)),
                _ => {}
            }
        }
    }
}

/// The hash and subject in "`3fa91c2` Limit logins".
pub(super) fn split_commit(text: &str) -> Option<(String, String)> {
    escape::split_code(text)
        .map(|(sha, subject)| (sha.to_owned(), escape::unescape(subject.trim())))
}
