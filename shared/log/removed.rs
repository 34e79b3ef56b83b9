//! Keeps out of a log the words that a person took out of it.
//!
//! A resumed session repeats some of its past: the state names old commands and may quote an old
//! reply, and a short request quotes the question before it. Those come from the transcript, which
//! nobody edited. So in an edited log, a repeat may use only words that stand elsewhere in it.

use std::collections::HashSet;

use super::{Document, Heading, Item, Kind, turn};

const REMOVED: &str = "[removed]";
/// A shorter word is no secret, and may be a line number or a count.
const SHORTEST_WORD: usize = 4;

/// Replaces, in what the checkpoints repeat, each word that the session's `logs` no longer have, and
/// gives them the title that a person chose.
pub fn keep_removed_out(logs: &[&Document], sources: &mut [Document]) {
    if let Some(retitled) = logs.iter().rfind(|log| log.is_retitled()) {
        sources.iter_mut().for_each(|source| source.front.set_title(retitled.stated_title()));
    }
    if !logs.iter().any(|log| log.is_edited()) {
        return;
    }
    let own = logs.iter().flat_map(|log| log.preamble.iter().chain(log.all_items()));
    let own = own.map(|item| item.text.clone());
    let new = sources.iter().flat_map(Document::all_items).map(|item| match item.kind() {
        Some(Kind::State) => String::new(),
        _ => item.text.replacen(repeated_in(item), "", 1),
    });
    let kept = own.chain(new).collect::<Vec<_>>().join("\n");
    for source in sources {
        let repeats = repeats_in(source);
        let words = repeats.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
        let gone: HashSet<&str> =
            words.filter(|word| word.len() >= SHORTEST_WORD && !kept.contains(word)).collect();
        for item in source.items_mut().filter(|item| item.is_pristine()) {
            let repeat =
                if item.kind() == Some(Kind::State) { &item.text } else { repeated_in(item) };
            item.rewrite(item.text.replacen(repeat, &without(repeat, &gone), 1));
        }
    }
}

fn repeated_in(item: &Item) -> &str {
    if item.kind() == Some(Kind::Turn) { turn::quoted_question(&item.text) } else { "" }
}

/// The texts of a checkpoint that may come from before it, without wrapup's own wording.
fn repeats_in(source: &Document) -> Vec<String> {
    let state = source.state();
    let mut texts: Vec<String> = source.turns().map(|turn| repeated_in(turn).to_owned()).collect();
    texts.extend(source.quoted_in_state().map(str::to_owned));
    texts.extend(state.question.map(|question| question.line()));
    texts.extend(state.checks.into_iter().map(|check| check.command));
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
