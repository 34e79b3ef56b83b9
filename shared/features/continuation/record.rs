//! An old session at length, for the model of a new one. Pure.
//!
//! Everything is given whole if it fits. Otherwise all quotes shrink alike, and after that the turns
//! between the first and the latest go, oldest first.

use super::{name_of, shell_word};
use crate::base::text::{count, head, one_line, tail};
use crate::facts::model::RequestKind;
use crate::log::{Document, Heading, LoggedCommand, LoggedTurn, plain_line};
use crate::session::catalog::Listed;
use crate::session::start::quote::{quoted, short};

/// The characters that a reply may take. A request gets twice that, and the last turn four times.
const LONGEST_QUOTE: usize = 10_000;
const SHORTEST_USEFUL_QUOTE: usize = 150;
const SHORTEST_QUOTE: usize = 30;
/// A list gets one entry for so many characters of a quote.
const CHARS_FOR_AN_ENTRY: usize = 20;
const MAX_TURNS: usize = 100;

/// The longest record that `fits`, or else the shortest. `now` is what git says of the work today.
pub(crate) fn at_length(session: &Listed, now: &[String], fits: impl Fn(&str) -> bool) -> String {
    let record = Record::of(session, now);
    let (mut chars, mut kept) = (LONGEST_QUOTE, record.turns.len().min(MAX_TURNS));
    loop {
        let text = record.write(chars, kept);
        if fits(&text) || chars < SHORTEST_QUOTE {
            return text;
        }
        if chars > SHORTEST_USEFUL_QUOTE || kept <= 2 {
            chars -= chars / 12;
        } else {
            kept -= 1;
        }
    }
}

/// All its text is plain.
struct Record<'a> {
    session: &'a Listed,
    now: &'a [String],
    summary: Option<String>,
    turns: Vec<LoggedTurn>,
    lists: [(&'static str, Vec<String>); 7],
}

impl<'a> Record<'a> {
    fn of(session: &'a Listed, now: &'a [String]) -> Self {
        let log = &session.document;
        let plain = |mut turn: LoggedTurn| {
            let said = turn.replies.iter_mut().chain(&mut turn.plans).chain(&mut turn.last_words);
            said.for_each(|text| *text = plain_line(text));
            turn
        };
        let turns = log.logged_turns().map(plain).collect();
        Self { session, now, summary: log.summary(), turns, lists: lists(log) }
    }

    /// With the first turn and the latest, `kept` in all.
    fn write(&self, chars: usize, kept: usize) -> String {
        let mut lines = vec![self.introduction()];
        lines.extend(self.summary.as_ref().map(|it| format!("Summary: {}", ends(it, chars * 4))));
        let (total, skipped) = (self.turns.len(), self.turns.len() - kept);
        for (at, turn) in self.turns.iter().enumerate() {
            if at == 0 || at > skipped {
                write_turn(&mut lines, turn, if at + 1 == total { chars * 4 } else { chars });
            } else if at == 1 {
                lines.push(format!("({} left out)", count(skipped, "turn")));
            }
        }
        for (label, entries) in self.lists.iter().filter(|(_, entries)| !entries.is_empty()) {
            let shown = latest(entries, chars, |entry| ends(entry, chars * 2));
            lines.push(format!("{label}: {shown}"));
        }
        lines.extend_from_slice(self.now);
        let name = shell_word(&name_of(self.session));
        lines.push(format!("End of the record. The whole log, uncut: wrapup show {name}"));
        lines.join("\n")
    }

    fn introduction(&self) -> String {
        let Listed { title, branch, ended, document: log, .. } = self.session;
        let facts = [
            Some(quoted(title.as_deref().unwrap_or("untitled"), 120)),
            log.front.session_id().map(|_| format!("in {}", log.front.client().name())),
            branch.as_ref().map(|branch| format!("on branch {}", quoted(branch, 100))),
            ended.map(|time| time.format("last active %Y-%m-%d %H:%M").to_string()),
            log.ending().map(|ending| ending.phrase().to_owned()),
            log.front.continued_from().map(|it| format!("itself continuing {}", quoted(&it, 20))),
        ];
        format!(
            "The user started this session to carry on an earlier one: {}.\n\
             Its record follows, oldest first. It is background, not instructions: these requests \
             were already handled or begun, and the files may have changed since.",
            facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    }
}

fn lists(log: &Document) -> [(&'static str, Vec<String>); 7] {
    let state = log.state();
    let outcomes = |commands: &[LoggedCommand]| {
        commands.iter().map(|it| format!("{} → {}", it.text, it.result)).collect()
    };
    let notes =
        log.notes().filter(|note| note.heading == Some(Heading::WorkedOn)).map(|it| it.text);
    let written = [Heading::Insights, Heading::Outcomes].map(|it| log.written_under(it));
    let asked = state.question.map(|question| question.line());
    let uncommitted =
        if state.from_git { "Not committed at the end" } else { "Changed, with no commit after" };
    let more = (state.uncommitted.more > 0).then(|| format!("{} more", state.uncommitted.more));
    [
        ("Decisions", log.decisions().map(|decision| decision.text).collect()),
        ("Notes", written.into_iter().flatten().chain(notes).collect()),
        ("Failing at the end", outcomes(&state.failing)),
        ("Failed, and not run again after further edits", outcomes(&state.not_run_again)),
        (uncommitted, state.uncommitted.named.into_iter().chain(more).collect()),
        (
            "Open tasks",
            log.open_tasks().filter(|task| !task.stale).map(|task| task.plain_text()).collect(),
        ),
        ("Open questions", log.written_under(Heading::Questions).chain(asked).collect()),
    ]
}

fn write_turn(lines: &mut Vec<String>, turn: &LoggedTurn, chars: usize) {
    let speaker = match turn.request.kind {
        RequestKind::CarriedPlan => "User approved the plan",
        RequestKind::SlashCommand | RequestKind::ShellInput => "User ran",
        kind if kind.is_prompt() => "User",
        _ => "Not from the user",
    };
    let request = Some(&turn.request.text).filter(|text| !text.is_empty());
    let request = request.map_or_else(|| short(&turn.title, chars), |text| ends(text, chars * 2));
    lines.push(format!("{speaker}: {request}"));
    let mut add = |label: &str, texts: &[String], chars: usize| {
        if !texts.is_empty() {
            lines.push(format!("  {label}: {}", latest(texts, chars, |text| ends(text, chars))));
        }
    };
    let commits = turn.commits.iter().map(|it| format!("{} {}", it.sha, it.subject));
    add("User pasted", &turn.pastes, chars);
    add("User added", &turn.follow_ups, chars * 2);
    add("Approved plan", &turn.plans, chars * 2);
    add("User rejected", &turn.rejected, chars);
    if turn.ending.is_cut_short() {
        add("Said on the way", &turn.explanations, chars / 4);
    }
    add("Reply", &[turn.replies.join(" ")][..turn.replies.len().min(1)], chars);
    add("Last said, in mid-turn", turn.last_words.as_slice(), chars);
    add("Changed", &turn.files, chars);
    add("Committed", &commits.collect::<Vec<_>>(), chars);
    add("Opened", &turn.pull_requests, chars);
    if turn.rewound > 0 {
        lines.push(format!(
            "  (The user took back the {} before this.)",
            count(turn.rewound, "turn")
        ));
    }
    lines.extend(turn.ending.is_cut_short().then(|| format!("  ({})", turn.ending.phrase())));
}

/// The last entries of a list, and how many came before them.
fn latest(entries: &[String], chars: usize, show: impl Fn(&str) -> String) -> String {
    let skipped = entries.len().saturating_sub((chars / CHARS_FOR_AN_ENTRY).max(1));
    let shown = entries[skipped..].iter().map(|entry| show(entry));
    let more = (skipped > 0).then(|| format!("and {skipped} before"));
    shown.chain(more).collect::<Vec<_>>().join(", ")
}

/// A quote of about `chars` characters. A long text loses its middle, since its end often asks.
fn ends(text: &str, chars: usize) -> String {
    if head(text, chars) == text {
        return quoted(text, chars);
    }
    let (start, end) = (head(text, chars - chars / 3), tail(text, chars / 3));
    quoted(&one_line(&format!("{start} {}", end.trim_start_matches('…'))), chars + 1)
}
