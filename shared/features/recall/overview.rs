//! A session in one screen, and in a short form that has a few lines for each turn. Pure.

use crate::base::text::{count, head, one_line};
use crate::facts::cues::has_five_words;
use crate::facts::model::RequestKind;
use crate::log::escape::{code, inline};
use crate::log::{Document, Heading, LoggedTurn, Paths, opening, report_of, write_commits};

const REQUEST_CHARS: usize = 240;
const ENTRY_CHARS: usize = 160;
const LEFT_SHOWN: usize = 5;
/// The short form gives the replies of only so many turns, and only so many decisions and notes.
const LATEST: usize = 12;

/// Markdown: the goal, what was achieved, where it stopped, and what was left.
pub fn overview(log: &Document) -> String {
    let turns: Vec<LoggedTurn> = log.turns().map(LoggedTurn::read).collect();
    let mut paragraphs = vec![format!("# {}", inline(&log.title().unwrap_or("Untitled".into())))];
    paragraphs.push(facts(log, turns.len()));
    let labelled = [
        ("Goal", goal(&turns).into_iter().collect()),
        ("Achieved", achieved(log, &turns)),
        ("Stopped", stopped(log, &turns)),
    ];
    for (label, sentences) in labelled.iter().filter(|(_, sentences)| !sentences.is_empty()) {
        paragraphs.push(format!("**{label}:** {}", sentences.join(" ")));
    }
    let mut left = left(log);
    if left.len() > LEFT_SHOWN {
        let more = left.drain(LEFT_SHOWN - 1..).count();
        left.push(format!("and {more} more"));
    }
    paragraphs.extend(list("**Left at that time:**", &left));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n") + "\n"
}

/// The overview, then each request, the latest replies, and what was decided and noted.
pub fn short_form(log: &Document) -> String {
    let turns: Vec<LoggedTurn> = log.turns().map(LoggedTurn::read).collect();
    let with_reply = turns.len().saturating_sub(LATEST);
    let turns = turns.iter().enumerate().map(|(at, turn)| turn_entry(turn, at >= with_reply));
    let decisions = log.decisions().filter(|it| it.kind.is_some()).map(|it| it.text);
    let lists = [
        ("## Turns", turns.collect()),
        ("## Decisions", latest(decisions.chain(written_decisions(log)))),
        ("## Notes", latest(log.notes().map(|note| note.text))),
    ];
    let lists = lists.iter().filter_map(|(heading, entries)| list(heading, entries));
    overview(log) + &String::from_iter(lists.map(|list| format!("\n{list}\n")))
}

/// Those of a wrap-up or of another tool. A decision that is a note is listed with the notes.
fn written_decisions(log: &Document) -> impl Iterator<Item = String> {
    let is_note = |text: &String| log.notes().any(|note| one_line(&note.text) == *text);
    log.decisions().filter(move |it| it.kind.is_none() && !is_note(&it.text)).map(|it| it.text)
}

fn facts(log: &Document, turns: usize) -> String {
    let ended = log.front.ended().map(|time| time.format("%b %-d, %Y, %H:%M").to_string());
    let day = ended.or_else(|| Some(log.front.day()?.format("%b %-d, %Y").to_string()));
    let turns = (turns > 0).then(|| count(turns, "turn"));
    let branch = log.front.branch().map(|branch| format!("branch {}", code(&branch)));
    [day, turns, branch].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The first request that says something.
fn goal(turns: &[LoggedTurn]) -> Option<String> {
    let turn = turns.iter().find(|turn| has_five_words(&turn.request.text)).or(turns.first())?;
    Some(request(turn, REQUEST_CHARS))
}

fn achieved(log: &Document, turns: &[LoggedTurn]) -> Vec<String> {
    let said = log.summary().map(|text| cut(&text, REQUEST_CHARS));
    let said = said.or_else(|| Some(quoted(&report_of(turns)?, REQUEST_CHARS)));
    let files = Paths::of(&log.files_changed().map(str::to_owned).collect::<Vec<_>>());
    let changed = (!files.is_empty()).then(|| format!("Changed {}.", files.markdown()));
    let work = write_commits(&log.commits().collect::<Vec<_>>()).or(changed);
    let opened = log.pull_requests().map(|url| format!("Opened {}", inline(&url)));
    said.into_iter().chain(work).chain(opened).collect()
}

fn stopped(log: &Document, turns: &[LoggedTurn]) -> Vec<String> {
    let mut sentences = Vec::from_iter(log.ending().map(|ending| ending.sentence().to_owned()));
    if let [_, .., last] = turns {
        sentences.push(format!("Last asked: {}", request(last, ENTRY_CHARS)));
        let reply = Some(opening(last.reply())).filter(|reply| !reply.is_empty());
        let is_new = |reply: &String| report_of(turns).as_ref() != Some(reply);
        sentences.extend(reply.filter(is_new).map(|it| format!("→ {}", quoted(&it, ENTRY_CHARS))));
    }
    sentences
}

fn left(log: &Document) -> Vec<String> {
    let state = log.state();
    let question = state.question.map(|question| cut(&question.line(), 2 * ENTRY_CHARS));
    let failed =
        [(state.failing, "failed"), (state.not_run_again, "failed, and was not run again")];
    let failed = failed.into_iter().flat_map(|(commands, verdict)| {
        commands.into_iter().map(move |it| format!("{} {verdict}", code(&head(&it.text, 70))))
    });
    let label = if state.from_git { "Not committed:" } else { "No commit followed" };
    let uncommitted = Some(state.uncommitted)
        .filter(|paths| !paths.is_empty() && log.front.branch().is_some())
        .map(|paths| format!("{label} {}", paths.markdown()));
    let tasks = log.open_tasks().map(|it| format!("[ ] {}", cut(&it.plain_text(), ENTRY_CHARS)));
    let questions = log.written_under(Heading::Questions).map(|text| cut(&text, ENTRY_CHARS));
    question.into_iter().chain(failed).chain(uncommitted).chain(tasks).chain(questions).collect()
}

fn turn_entry(turn: &LoggedTurn, with_reply: bool) -> String {
    let time = turn.at.map(|at| at.format("%H:%M ").to_string()).unwrap_or_default();
    let mut text = time + &request(turn, if with_reply { REQUEST_CHARS } else { ENTRY_CHARS });
    text.extend(turn.follow_ups.iter().map(|said| format!(", then {}", quoted(said, ENTRY_CHARS))));
    if with_reply && !turn.reply().is_empty() {
        text += &format!(" → {}", quoted(&opening(turn.reply()), ENTRY_CHARS));
    }
    if turn.ending.is_cut_short() {
        text += &format!(" ({})", turn.ending.phrase());
    }
    text
}

fn request(turn: &LoggedTurn, max: usize) -> String {
    match turn.request.kind {
        RequestKind::CarriedPlan | RequestKind::Image | RequestKind::Unprompted => {
            inline(&turn.title)
        }
        _ => quoted(&turn.request.text, max),
    }
}

fn latest(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut entries: Vec<String> = texts.map(|text| cut(&text, REQUEST_CHARS)).collect();
    let earlier = entries.len().saturating_sub(LATEST);
    entries.splice(..earlier, (earlier > 0).then(|| format!("({earlier} earlier in the log)")));
    entries
}

fn list(heading: &str, entries: &[String]) -> Option<String> {
    (!entries.is_empty()).then(|| format!("{heading}\n\n- {}", entries.join("\n- ")))
}

fn cut(text: &str, max: usize) -> String {
    inline(&head(&one_line(text), max))
}

fn quoted(text: &str, max: usize) -> String {
    format!("“{}”", cut(text, max))
}
