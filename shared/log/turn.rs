//! One turn as a `###` block, and that block read back.

use std::borrow::Cow;
use std::fmt::Write;

use chrono::{DateTime, Local, Timelike};

use super::escape::{self, Headings};
use super::item::whole_seconds;
use super::{Item, Kind, Mark};
use crate::base::text::{self, count, head, on_one_line, one_line, printable};
use crate::facts::model::{Commit, DecisionKind, Ending, RequestKind, Time, Turn};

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
    pub fn fitting(self, pieces: impl Iterator<Item = impl AsRef<str>>) -> usize {
        let (mut lines, mut chars) = (0, 0);
        let mut fits = |piece: &str| {
            lines += text::lines(piece).count().max(1);
            chars += piece.chars().count();
            lines <= self.lines && chars <= self.chars
        };
        pieces.take_while(|piece| fits(piece.as_ref())).count()
    }
}

pub(super) fn render(turn: &Turn) -> Item {
    let title = title(turn);
    let at = turn.at.with_timezone(&Local);
    let said = turn.request.text.len() + turn.replies.iter().map(String::len).sum::<usize>();
    let mut text = String::with_capacity(said + USUAL_TRIMMINGS);
    text.push_str("### ");
    push_start_time(&mut text, turn, at);
    text.extend([" ", &escape::as_inline(&title)]);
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
        text.push_str("\n\n");
        push_folded_quote(&mut text, said, headings);
    }
    push_activity(&mut text, turn);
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
    let mut clock = String::new();
    push_clock(&mut clock, time.with_timezone(&Local));
    clock
}

fn push_clock(out: &mut String, at: DateTime<Local>) {
    let time = at.time();
    let digits =
        |number: u32| [number / 10, number % 10].map(|digit| char::from(b'0' + digit as u8));
    out.extend(digits(time.hour()).into_iter().chain([':']).chain(digits(time.minute())));
}

fn push_start_time(out: &mut String, turn: &Turn, at: DateTime<Local>) {
    let new_day = turn
        .previous_at
        .is_some_and(|previous| previous.with_timezone(&Local).date_naive() != at.date_naive());
    if new_day {
        let _ = write!(out, "{}, ", at.format("%b %-d"));
    }
    push_clock(out, at);
}

/// A turn's heading without its `###` and its time.
pub fn after_time(heading: &str) -> &str {
    match heading.split_once(':').and_then(|(_, rest)| rest.split_at_checked(2)) {
        Some((minutes, words)) if minutes.parse::<u8>().is_ok() => words.trim_start(),
        _ => heading.trim_start_matches('#').trim_start(),
    }
}

fn title(turn: &Turn) -> Cow<'_, str> {
    let request = turn.request.text.as_str();
    let start = &request[..request.floor_char_boundary(HEADING_CHARS * 10)];
    match turn.request.kind {
        RequestKind::CarriedPlan => {
            let name = start.lines().find_map(super::heading::split).map_or("", |(_, name)| name);
            let name = name.strip_prefix("Plan:").unwrap_or(name).trim();
            head(format!("Carry out the plan: {name}").trim_end_matches([':', ' ']), HEADING_CHARS)
                .into_owned()
                .into()
        }
        _ if request.trim().is_empty() => "(no request)".into(),
        _ if !request.contains('\n') && head(request, WHOLE_IN_HEADING_CHARS) == request => {
            on_one_line(request.into())
        }
        _ => head(&one_line(start), HEADING_CHARS).into_owned().into(),
    }
}

fn push_folded_quote(out: &mut String, said: &str, headings: Headings) {
    let said = printable(said);
    let pieces = escape::pieces_of_printable(&said, headings);
    if FOLD_AFTER.fitting(pieces.iter()) == pieces.len() {
        return escape::push_quote(out, &pieces);
    }
    let fitting = SHOWN_OF_FOLDED.fitting(pieces.iter());
    let cut = pieces[..fitting]
        .iter()
        .rposition(|piece| piece.is_empty())
        .filter(|at| *at * 2 >= fitting)
        .unwrap_or(fitting);
    let (start, rest) = pieces.split_at(cut);
    if !start.is_empty() {
        escape::push_quote(out, start);
        out.push_str("\n\n");
    }
    let lines = rest.iter().map(|piece| piece.split('\n').count()).sum();
    out.extend(["<details><summary>", &count(lines, "more line"), "</summary>\n\n"]);
    escape::push_quote(out, rest);
    out.push_str("\n\n</details>");
}

/// A paragraph like "Changed `a` · committed `3fa91c2` Limit logins", if there is anything to say.
fn push_activity(out: &mut String, turn: &Turn) {
    let start = out.len();
    let begin = |out: &mut String, words: &str| {
        out.extend([if out.len() == start { "\n\n" } else { " · " }, words]);
    };
    if !turn.replaces.is_empty() {
        let turns = count(turn.replaces.len(), "turn");
        begin(out, &format!("rewound, taking back the {turns} before this one"));
    }
    for (index, file) in turn.files.iter().enumerate() {
        if index == 0 {
            begin(out, "changed ")
        } else {
            out.push_str(", ")
        }
        escape::push_code(out, &file.shown);
    }
    for commit in &turn.commits {
        begin(out, "committed ");
        push_commit(out, commit);
    }
    for url in &turn.pull_requests {
        begin(out, "opened ");
        out.push_str(&escape::as_inline(url));
    }
    match turn.ending {
        Ending::Interrupted => begin(out, "interrupted"),
        Ending::ApiError => begin(out, "stopped by an API error"),
        Ending::CutOff => begin(out, "no closing reply"),
        Ending::Finished | Ending::Awaiting | Ending::Wrapped => {}
    }
    if let Some(first) = out.get_mut(start + 2..start + 3) {
        first.make_ascii_uppercase();
    }
}

pub(super) fn push_commit(out: &mut String, commit: &Commit) {
    escape::push_code(out, &commit.sha);
    out.extend([" ", &escape::as_inline(&commit.subject)]);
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
