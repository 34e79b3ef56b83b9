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
    let is_placed = line.split_once(": ").is_some_and(|(place, _)| {
        !place.contains(' ')
            && place.rsplit_once(':').is_some_and(|(_, row)| row.parse::<u32>().is_ok())
    });
    let is_source = line.contains(" | ") || line.starts_with("at ") || line.ends_with(['{', ';']);
    lines::starts(line, STARTS) || !is_source && (is_placed || lines::complains(line))
}
