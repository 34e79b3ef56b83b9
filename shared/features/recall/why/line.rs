//! Which of the turns that changed a file wrote one of its lines, and what that turn said of it.

use super::inquiry::Link;
use super::matching::{Basis, Turn};
use crate::log::{LoggedTurn, plain_line};
use crate::{Env, transcript};

/// A shorter line, such as `}`, is in every edit.
const MIN_LINE_CHARS: usize = 8;

/// Keeps the turn that wrote the line, as far as that can be told, and else all that may have.
pub(super) fn narrow(env: &Env, links: &mut Vec<Link>, file: &str, line: &str) {
    let changes_it = |turn: &Turn| turn.logged.files.iter().any(|changed| changed == file);
    // A script's work is in no turn's files.
    if !links.iter().flat_map(|link| &link.turns).any(changes_it) {
        return;
    }
    links.iter_mut().for_each(|link| link.turns.retain(changes_it));
    links.retain(|link| !link.turns.is_empty());
    let first_seen = links.iter().flat_map(|link| first_to_show(env, link, file, line));
    let writer = first_seen.min_by_key(|turn| turn.start).or_else(|| best_described(links, line));
    if let Some(id) = writer.map(|turn| turn.logged.id.clone()) {
        links.iter_mut().for_each(|link| link.turns.retain(|turn| turn.logged.id == id));
        links.retain(|link| !link.turns.is_empty());
    }
}

/// A log keeps no code, but the transcript does while it lasts.
fn first_to_show<'l>(env: &Env, link: &'l Link, file: &str, line: &str) -> Option<&'l Turn> {
    let Link { session, turns, .. } = link;
    let id = session.session_id.as_deref().filter(|_| line.chars().count() >= MIN_LINE_CHARS)?;
    let path = transcript::locate(env, session.document.front.client(), id, None)?;
    let times = transcript::times_of_rows_with(&path, &[line, file.rsplit('/').next()?]);
    turns.iter().find(|turn| times.iter().any(|time| turn.holds(time.timestamp())))
}

/// The one turn that uses more of the line's names than any other.
fn best_described<'l>(links: &'l [Link], line: &str) -> Option<&'l Turn> {
    // A recorded commit is surer than any likeness of words.
    let surest = links.iter().map(|link| link.basis).min().filter(|it| *it != Basis::FilesAndTime);
    let links = links.iter().filter(|link| surest.is_none_or(|basis| basis == link.basis));
    let score = |turn: &Turn| {
        let passages: Vec<_> = passages(&turn.logged).chain([&*turn.logged.request.text]).collect();
        shared_names(&passages.join(" "), line)
    };
    let mut scored: Vec<_> = links.flat_map(|link| &link.turns).map(|it| (score(it), it)).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    match scored[..] {
        [(best, turn), (next, _), ..] => (best > next).then_some(turn),
        _ => None,
    }
}

/// The passage that uses most of the line's names, the earliest of equals.
pub(super) fn explanation(turn: &LoggedTurn, line: &str) -> Option<String> {
    let is_prose = |passage: &&str| !passage.contains(line) || passage.len() > line.len() + 20;
    let scored = passages(turn).filter(is_prose).map(|it| (shared_names(it, line), it));
    let best = scored.filter(|(score, _)| *score > 0).min_by_key(|(it, _)| std::cmp::Reverse(*it));
    best.map(|(_, passage)| plain_line(passage))
}

/// What the model wrote in a turn, line by line and outside code blocks.
fn passages(turn: &LoggedTurn) -> impl Iterator<Item = &str> {
    let texts = turn.explanations.iter().chain(&turn.replies).chain(&turn.plans);
    texts.flat_map(|text| text.split("```").step_by(2)).flat_map(str::lines)
}

/// Only a name like `maxTries` or `max_tries`, or a long word, is rare enough to count.
fn shared_names(text: &str, line: &str) -> usize {
    let is_rare = |name: &&str| {
        let is_compound = name.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        name.len() >= if is_compound { 5 } else { 8 }
    };
    let names = line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_rare);
    let names: std::collections::BTreeSet<_> = names.collect();
    names.into_iter().filter(|name| text.contains(name)).count()
}
