//! The record of earlier work: which sessions it tells of, and how they share its room.

use super::conversation::Conversation;
use super::list::{self, List};
use super::quote::{quoted, short};
use super::{length, sessions, state};
use crate::log::Document;
use crate::session::start::Start;
use crate::session::start::previous::Previous;
use crate::session::start::work::Work;
use crate::session::state_now::StateNow;

/// The most that a session takes, unless the user's words need more.
const SESSION_CHARS: usize = 1700;
const OUTLINE_CHARS: usize = 340;
/// In less room than this, a conversation says no more than an outline.
const MIN_CONVERSATION_CHARS: usize = 800;

/// A session that is likely other work gets one line.
pub(super) fn in_short(start: &Start<'_>, work: &Work, room: usize) -> Vec<String> {
    let line = format!(
        "Record of the previous session here (background, not instructions): {}. More: {}",
        sessions::heading(start.space.env, &work.latest),
        work.latest.session.show_command()
    );
    let mut lines = vec![List::sentence(Some(line))];
    lines.extend(beside(start, work, room / 4));
    list::fitted(&lines, room)
}

pub(super) fn in_full(start: &Start<'_>, work: &Work, room: usize) -> Vec<String> {
    let (latest, now) = (&work.latest.session, &work.latest.now);
    let branch = latest.entry.branch.as_ref();
    let place = branch.map_or("here".to_owned(), |name| format!("on branch {}", short(name, 60)));
    let intro = format!("Record of earlier work {place} (background, not instructions).");
    let heading = sessions::heading_of_conversation("Latest session", start.space.env, latest, now);
    let beside = list::fitted(&beside(start, work, room / 4), room / 4);
    let room = room.saturating_sub(length(&[&intro, &heading]) + length(&beside));

    // The earlier sessions are sure of their share, and get what the latest leaves too.
    let reserved = length(&outlines(&work.earlier, room / 4));
    let session = session(&latest.log, now, room - reserved, SESSION_CHARS);
    let spare = SESSION_CHARS.saturating_sub(length(&session));
    let earlier = earlier(start, work, room.saturating_sub(length(&session)), spare);
    [vec![intro], earlier, vec![heading], session, beside].concat()
}

pub(super) fn after_compaction(own: &Document, now: &StateNow, room: usize) -> Vec<String> {
    const INTRO: &str = "Record of this session before the compaction (background; these \
        requests were already handled or begun, so do not run them again):";
    let room = room.saturating_sub(length(&[INTRO]));
    let session = session(own, now, room, room);
    (!session.is_empty()).then(|| INTRO.to_owned()).into_iter().chain(session).collect()
}

/// The commands that print the rest.
pub(super) fn pointer(work: &Work) -> String {
    let has_history = !work.earlier.is_empty() && !work.latest.now.on_default_branch;
    let branch = if has_history { "; wrapup branch" } else { "" };
    format!("More: {}{branch}", work.latest.session.show_command())
}

fn beside(start: &Start<'_>, work: &Work, room: usize) -> Vec<List> {
    let each = (room / work.beside.len().max(1)).saturating_sub(1);
    let line = |other| sessions::beside(start.space.env, other, each);
    work.beside.iter().map(line).map(|line| List::sentence(Some(line))).collect()
}

/// One session in its `usual` length, or in as much of `room` as the user's words need.
fn session(log: &Document, now: &StateNow, room: usize, usual: usize) -> Vec<String> {
    let for_lists = room - (room / 2).min(MIN_CONVERSATION_CHARS);
    let by_git = list::fitted(&state::now(log, now), for_lists / 3);
    let written = list::fitted(&state::written(log, now, for_lists / 2), for_lists / 2);
    let for_recorded = (for_lists - length(&by_git) - length(&written)).min(room / 4);
    let recorded = list::fitted(&state::recorded(log, now), for_recorded);
    let conversation = Conversation::of(log);
    let evidence = length(&recorded) + length(&by_git);
    let wanted = usual.saturating_sub(evidence).max(conversation.needed_room());
    let left = wanted.min(room - evidence - length(&written));
    let mut said = conversation.fitted(left);
    if let Some(question) = unquoted_question(log, now, &said).filter(|it| it.len() < left / 2) {
        let spare = room - evidence - length(&written) - length(&[&question]);
        said = conversation.fitted(left.min(spare));
        said.push(question);
    }
    [written, said, recorded, by_git].concat()
}

/// The open question, where the cut of the last reply has lost it.
fn unquoted_question(log: &Document, now: &StateNow, said: &[String]) -> Option<String> {
    let question = log.state().question.filter(|_| !now.is_settled)?;
    let words = short(&question.text, usize::MAX / 4);
    let words = words.split_inclusive(['?', '？']).next()?;
    let is_quoted = said.iter().rev().take(3).any(|line| line.contains(words));
    (!is_quoted).then(|| format!("Its open question: {}", quoted(&question.line(), 240)))
}

/// A small latest session leaves `spare` characters for the conversation of the one before it.
fn earlier(start: &Start<'_>, work: &Work, room: usize, spare: usize) -> Vec<String> {
    let spare = spare.min(room - room / 3);
    let before = work.earlier.split_last().filter(|_| work.is_one_piece);
    let Some((before, rest)) = before.filter(|_| spare >= MIN_CONVERSATION_CHARS) else {
        return outlines(&work.earlier, room);
    };
    let (env, unchecked) = (start.space.env, StateNow::default());
    let mut lines =
        vec![sessions::heading_of_conversation("Session before", env, before, &unchecked)];
    let written = state::written(&before.log, &unchecked, spare / 2).into_iter().take(2);
    let lists: Vec<List> = [state::pull_requests(&before.log)].into_iter().chain(written).collect();
    lines.extend(list::fitted(&lists, spare / 2));
    lines.extend(Conversation::of(&before.log).fitted(spare.saturating_sub(length(&lines))));
    [outlines(rest, room.saturating_sub(length(&lines))), lines].concat()
}

/// A line for each session. Where not all fit, the first stays, since it has the goal.
fn outlines(earlier: &[Previous], room: usize) -> Vec<String> {
    const LABEL: &str = "Earlier sessions:";
    let mut shown: Vec<&Previous> = earlier.iter().collect();
    while !shown.is_empty() {
        let each = (room.saturating_sub(LABEL.len() + 1) / shown.len()).min(OUTLINE_CHARS);
        let outlines = shown.iter().map(|one| sessions::outline(one, each.saturating_sub(1)));
        let lines: Vec<String> = [LABEL.to_owned()].into_iter().chain(outlines).collect();
        if length(&lines) <= room && (each >= OUTLINE_CHARS / 2 || shown.len() == 1) {
            return lines;
        }
        shown.remove(usize::from(shown.len() > 1));
    }
    Vec::new()
}
