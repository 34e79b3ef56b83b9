//! Keeps out of a log the words that a person took out of it.
//!
//! A resumed session repeats some of its past: the state names old commands and may quote an old
//! reply, a short request quotes the question before it, and a turn names the old to-dos and errors
//! that it settles. Those come from the transcript, which nobody edited. So in an edited log, a
//! repeat may use only words that stand elsewhere in it.

use std::collections::HashSet;

use super::{Document, Heading, Item, Kind, LoggedTurn, Task, decision, turn};

const REMOVED: &str = "[removed]";
/// A shorter word is no secret, and may be a line number or a count.
const SHORTEST_WORD: usize = 4;

/// Replaces, in what the checkpoints repeat, each word that the session's `logs` no longer have, and
/// gives them the title that a person chose.
pub fn keep_removed_out(logs: &[&Document], sources: &mut [Document]) {
    if let Some(retitled) = logs.iter().rfind(|log| log.is_retitled()) {
        sources.iter_mut().for_each(|source| source.front.set_title(retitled.stated_title()));
    }
    let lost = lost_todos(logs, sources);
    // A to-do has no sum, so only its absence shows an edit. A fork's log never had its parent's.
    let had_todos = |log: &Document| log.turns().count() > 0 && log.front.forked_from().is_none();
    if logs.iter().any(|log| log.is_edited() || !lost.is_empty() && had_todos(log)) {
        for source in &mut *sources {
            let is_lost = |item: &Item| repeated_todo(item).is_some_and(|it| lost.contains(&it));
            source.retain(Heading::Actions, |item| !is_lost(item));
        }
        mask_repeats(logs, sources, &lost);
    }
    for item in sources.iter_mut().flat_map(Document::items_mut) {
        item.mark.take_if(|mark| mark.kind == Kind::Repeat);
    }
}

/// A later version of a turn, without the words that its `logged` version had and the `logs` lack.
pub fn without_removed(logs: &[&Document], logged: &Document, mut later: Document) -> Document {
    let kept: String = logs.iter().map(|log| log.readable()).collect();
    // An edit to a bullet leaves no sign. But where the turn itself differs unedited, the log never
    // had these words: an older release wrote it, or a subagent's file could not be read.
    let is_as_logged =
        |turn: &Item| logs.iter().flat_map(|log| log.turns()).any(|it| it.text == turn.text);
    if logs.iter().any(|log| log.is_edited()) || logged.turns().all(is_as_logged) {
        let gone = missing_words(logged.all_items().map(|item| item.text.as_str()), &kept);
        later.items_mut().for_each(|item| item.rewrite(without(&item.text, &gone)));
    }
    later
}

fn missing_words<'a>(texts: impl IntoIterator<Item = &'a str>, kept: &str) -> HashSet<&'a str> {
    let words = texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() >= SHORTEST_WORD && !kept.contains(word)).collect()
}

/// Whether `own` is the decision `item`, but for the words that were kept out of it.
pub(super) fn stands_for(own: &Item, item: &Item) -> bool {
    own.kind() == Some(Kind::Decision)
        && own.mark == item.mark
        && own.text.contains(REMOVED)
        && own.text.split(REMOVED).all(|piece| item.text.contains(piece))
}

fn repeated_todo(item: &Item) -> Option<String> {
    (item.kind() == Some(Kind::Repeat)).then(|| Task::parse(&item.text))?.map(Task::identity)
}

/// The to-dos that the checkpoints only repeat, and that no log has.
fn lost_todos(logs: &[&Document], sources: &[Document]) -> HashSet<String> {
    let listed = || sources.iter().flat_map(|source| source.items(Heading::Actions));
    let mut lost: HashSet<String> = listed().filter_map(repeated_todo).collect();
    if !lost.is_empty() {
        let new = listed().filter(|item| item.kind() != Some(Kind::Repeat));
        let new = new.filter_map(|item| Task::parse(item.first_line()));
        for task in new.chain(logs.iter().flat_map(|log| log.tasks())) {
            lost.remove(&task.identity());
        }
    }
    lost
}

fn mask_repeats(logs: &[&Document], sources: &mut [Document], lost: &HashSet<String>) {
    let own = logs.iter().flat_map(|log| log.preamble.iter().chain(log.all_items()));
    let mut kept: Vec<String> = own.map(|item| item.text.clone()).collect();
    let mut repeats = Vec::new();
    for source in &*sources {
        let old = repeats_in_turns(source, lost);
        let items = source.all_items().filter(|item| item.kind() != Some(Kind::State));
        let text = items.map(|item| item.text.as_str()).collect::<Vec<_>>().join("\n");
        kept.push(old.iter().fold(text, |new, old| new.replacen(old, " ", 1)));
        repeats.extend(old.into_iter().chain(repeats_in_state(source)));
    }
    let gone = missing_words(repeats.iter().map(String::as_str), &kept.join("\n"));
    for item in sources.iter_mut().flat_map(Document::items_mut) {
        if item.is_pristine() || item.kind() == Some(Kind::Decision) {
            item.rewrite(without(&item.text, &gone));
        }
    }
}

/// What a checkpoint's turns take from earlier ones, without wrapup's own wording.
fn repeats_in_turns(source: &Document, lost: &HashSet<String>) -> Vec<String> {
    let questions = source.turns().map(|item| turn::quoted_question(&item.text));
    let todos = source.closed_todos().filter(|todo| lost.contains(&todo.identity()));
    let quoted = questions.filter(|text| !text.is_empty()).chain(todos.map(|todo| todo.text));
    let mut texts: Vec<String> = quoted.map(str::to_owned).collect();
    for LoggedTurn { request, decisions, failures, .. } in source.logged_turns() {
        let kinds = decisions.iter().filter_map(|decision| decision.kind.as_ref());
        texts.extend(kinds.filter_map(|kind| decision::repeated(kind, &request.text)));
        for failure in failures.into_iter().filter(|it| it.is_repeat) {
            texts.push(failure.command);
            texts.extend(failure.diagnostics);
            texts.extend(failure.passed_after.unwrap_or_default());
        }
    }
    texts
}

/// The same for a checkpoint's state, all of which may come from before it.
fn repeats_in_state(source: &Document) -> Vec<String> {
    let state = source.state();
    let mut texts: Vec<String> = source.quoted_in_state().map(str::to_owned).collect();
    texts.extend(state.question.map(|question| question.line()));
    texts.extend(state.uncommitted.named.into_iter().filter(|_| !state.from_git));
    for check in state.checks {
        texts.push(check.command);
        texts.extend(check.changed_since.named);
    }
    let failed = state.failing.into_iter().chain(state.not_run_again);
    texts.extend(failed.flat_map(|command| [command.text, command.result]));
    texts
}

fn without(text: &str, gone: &HashSet<&str>) -> String {
    let masked = |part: &str| {
        let word = part.trim_end_matches(|c: char| !c.is_alphanumeric());
        if gone.contains(word) {
            format!("{REMOVED}{}", &part[word.len()..])
        } else {
            part.to_owned()
        }
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric()).map(masked).collect()
}

impl Document {
    /// Whether someone changed what wrapup wrote. An edited state lives on without its mark.
    fn is_edited(&self) -> bool {
        let was_generated =
            |item: &&Item| item.mark.as_ref().is_some_and(|mark| mark.sum.is_some());
        self.all_items().filter(was_generated).any(|item| !item.is_pristine())
            || self.items(Heading::WhereItStopped).any(|item| !was_generated(&item))
            || self.has_lost_turns()
    }
}
