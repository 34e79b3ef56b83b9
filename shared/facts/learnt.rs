//! What a turn learnt on the way: the errors that it met, and what the model explained between its
//! tool calls. Both are bounded, so that the story stays the larger part of a log.

use super::model::Failure;
use super::rules::shortened;

const MAX_FAILURES: usize = 20;
const MAX_LINES_PER_RUN: usize = 12;
const MAX_LINES_PER_TURN: usize = 80;

const MAX_EXPLANATION_CHARS: usize = 600;
const MAX_EXPLAINED_BYTES: usize = 6000;
/// Anything shorter only reports progress, unless it names a cause.
const MIN_EXPLANATION_CHARS: usize = 100;
const MIN_DIAGNOSIS_CHARS: usize = 30;

/// A sentence that starts like this announces the next call.
const ANNOUNCEMENTS: [&str; 9] =
    ["let me ", "let's ", "i'll ", "i will ", "now ", "next", "first", "i'm going to ", "finally"];
const CAUSES: [&str; 16] = [
    "issue",
    "problem",
    "because",
    "cause",
    "reason",
    "the bug",
    "the error",
    "the fix",
    "fail",
    "found it",
    "that's why",
    "turns out",
    "due to",
    "which means",
    "doesn't",
    "isn't",
];

/// Runs of one command that fail in a row share an entry, which the passing run completes.
pub(crate) fn add_failure(failures: &mut Vec<Failure>, mut new: Failure) {
    let open =
        failures.iter().position(|it| it.command == new.command && it.passed_after.is_none());
    let kept: Vec<_> = failures.iter().flat_map(|failure| &failure.diagnostics).collect();
    new.diagnostics.retain(|line| !kept.contains(&line));
    // Even past the turn's limit, a failure keeps its first line.
    new.diagnostics
        .truncate(MAX_LINES_PER_TURN.saturating_sub(kept.len()).clamp(1, MAX_LINES_PER_RUN));
    let has_room = kept.len() < 2 * MAX_LINES_PER_TURN;
    match open {
        Some(at) => {
            failures[at].passed_after = new.passed_after;
            if has_room && failures[at].passed_after.is_none() {
                failures[at].diagnostics.extend(new.diagnostics);
            }
        }
        None if !new.diagnostics.is_empty() && failures.len() < MAX_FAILURES => failures.push(new),
        None => {}
    }
}

/// When there is no more room, what names a cause outlasts what does not.
pub(crate) fn add_explanation(explanations: &mut Vec<String>, said: &str) {
    explanations.extend(explanation(said).filter(|new| !explanations.contains(new)));
    while explanations.iter().map(String::len).sum::<usize>() > MAX_EXPLAINED_BYTES {
        let weakest = explanations.iter().position(|text| !names_cause(text));
        explanations.remove(weakest.unwrap_or(0));
    }
}

/// A mid-turn text on one line, without its code blocks and announcements, if enough is left.
pub(crate) fn explanation(said: &str) -> Option<String> {
    let prose = said.split("```").step_by(2).flat_map(str::lines);
    let sentences = prose.flat_map(|line| line.split_inclusive(". "));
    let sentences = sentences.flat_map(|part| part.split_inclusive("! ")).map(str::trim);
    let kept: Vec<_> = sentences.filter(|sentence| !is_filler(sentence)).collect();
    let text = shortened(&kept.join(" "), MAX_EXPLANATION_CHARS);
    let least = if names_cause(&text) { MIN_DIAGNOSIS_CHARS } else { MIN_EXPLANATION_CHARS };
    // A script without spaces says as much in fewer characters, but in as many bytes.
    (text.len() >= least).then_some(text)
}

fn is_filler(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let announces = ANNOUNCEMENTS.iter().any(|start| lower.starts_with(start));
    let explains =
        ["because", " since ", " is that", " - ", "—"].iter().any(|it| lower.contains(it));
    announces && !explains || sentence.ends_with('!') && !sentence.contains(' ')
}

fn names_cause(text: &str) -> bool {
    let lower = text.to_lowercase();
    CAUSES.iter().any(|cause| lower.contains(cause))
}
