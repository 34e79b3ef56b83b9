//! The lines of a failed command's output that say what went wrong: those that someone would
//! paste into a search.

use super::lines::{self, Says};
use super::report::Report;
use crate::base::text::one_line;

/// How many lines after a failed test or a compiler's error may explain it.
const DETAIL_LINES: usize = 3;

/// In the order printed, each once. Lines that only complain count when nothing better is there.
pub fn diagnostics(output: &str) -> Vec<String> {
    let text = super::report::readable(output);
    let report = Report::read(&text, "");
    let (mut found, mut details) = (Vec::new(), 0);
    for line in report.texts() {
        match lines::says(line) {
            Some(Says::Fault | Says::Finding | Says::Error) => details = DETAIL_LINES,
            // With `go test -v` a test's messages come before its verdict.
            None if is_placed(line) && is_expectation(line) => {}
            None if details > 0 && !lines::is_progress(line) => {
                details -= 1;
                if !is_detail(line) {
                    continue;
                }
            }
            _ => {
                details = 0;
                continue;
            }
        }
        found.push(line);
    }
    if found.is_empty() {
        found.extend(report.texts().filter(|line| lines::complains(line)).take(DETAIL_LINES));
    }
    let mut seen = std::collections::HashSet::new();
    found.into_iter().map(one_line).filter(|line| seen.insert(line.clone())).collect()
}

/// A place or an expectation, as opposed to quoted source or a stack frame.
fn is_detail(line: &str) -> bool {
    const STARTS: &[&str] =
        &["--> ", "Expected", "expected", "Received", "Assertion", "assertion", "left:", "right:"];
    let is_source = line.contains(" | ") || line.starts_with("at ") || line.ends_with(['{', ';']);
    lines::starts(line, STARTS) || !is_source && (is_placed(line) || lines::complains(line))
}

/// `a_test.go:12: message`.
fn is_placed(line: &str) -> bool {
    let place = line.split_once(": ").map(|(place, _)| place).filter(|place| !place.contains(' '));
    place.and_then(|it| it.rsplit_once(':')).is_some_and(|(_, row)| row.parse::<u32>().is_ok())
}

fn is_expectation(line: &str) -> bool {
    [" want", "xpected", " should ", " got ", "Error"].iter().any(|word| line.contains(word))
}
