//! What happened on the way, as the fold that ends a turn, and that fold read back.

use super::LoggedTurn;
use crate::base::text::count;
use crate::facts::model::{Failure, Turn};
use crate::log::escape::{code, code_list, inline, split_code, split_code_list, unescape};
use crate::log::{Task, quote, task};

const SUMMARY: &str = "On the way: ";
const FAILED: &str = " failed";
const EARLIER: &str = " earlier";
const PASSED: &str = ", then passed";
const AFTER: &str = " after changes to ";

pub(super) fn write(turn: &Turn) -> Option<String> {
    let explained = turn.explanations.iter().map(|said| format!("- “{}”", inline(said)));
    let closed = turn.tasks.iter().map(task::write);
    let closed = closed.filter(|bullet| Task::parse(bullet).is_some_and(|task| !task.is_open()));
    let groups: [(&str, Vec<String>); 3] = [
        ("error", turn.failures.iter().map(write_failure).collect()),
        ("remark", explained.collect()),
        ("to-do", closed.collect()),
    ];
    let groups = groups.iter().filter(|(_, bullets)| !bullets.is_empty());
    let (counts, lists): (Vec<_>, Vec<_>) =
        groups.map(|(noun, bullets)| (count(bullets.len(), noun), bullets.join("\n"))).unzip();
    let summary = format!("{SUMMARY}{}", counts.join(", "));
    (!lists.is_empty()).then(|| quote::details(&summary, &lists.join("\n")))
}

/// A turn's text before its fold, and from there on.
pub(super) fn split(text: &str) -> (&str, &str) {
    text.split_at(text.find(&format!("\n<details><summary>{SUMMARY}")).unwrap_or(text.len()))
}

pub(super) fn read(fold: &str, turn: &mut LoggedTurn) {
    for line in fold.lines().map(str::trim_end) {
        if let Some(said) = line.strip_prefix("- “").and_then(|said| said.strip_suffix('”')) {
            turn.explanations.push(unescape(said));
        } else if let Some(failure) = line.strip_prefix("- ").and_then(read_failure) {
            turn.failures.push(failure);
        } else if let Some((diagnostic, _)) = line.strip_prefix("  - ").and_then(split_code)
            && let Some(failure) = turn.failures.last_mut()
        {
            failure.diagnostics.push(diagnostic.to_owned());
        }
    }
}

fn write_failure(failure: &Failure) -> String {
    let mended = match failure.passed_after.as_deref() {
        None => String::new(),
        Some([]) => PASSED.to_owned(),
        Some(paths) => format!("{PASSED}{AFTER}{}", code_list(paths)),
    };
    let lines = failure.diagnostics.iter().map(|line| format!("\n  - {}", code(line.trim())));
    let when = if failure.is_repeat { EARLIER } else { "" };
    format!("- {}{FAILED}{when}{mended}{}", code(&failure.command), String::from_iter(lines))
}

fn read_failure(content: &str) -> Option<Failure> {
    let (command, rest) = split_code(content)?;
    let rest = rest.strip_prefix(FAILED)?;
    let (is_repeat, passed) =
        (rest.starts_with(EARLIER), rest.trim_start_matches(EARLIER).strip_prefix(PASSED));
    let passed_after = passed.map(|rest| split_code_list(rest.trim_start_matches(AFTER)).0);
    Some(Failure { command: command.to_owned(), diagnostics: Vec::new(), passed_after, is_repeat })
}
