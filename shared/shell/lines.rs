//! What one line of a runner's output says.

use super::CheckKind::{self, Build, Lint, Test};
use crate::base::text::among;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Says {
    /// Names a failed test or a compiler's error: proof of failure, and the best thing to show.
    Fault,
    /// `path:line:column: message`. A passing run may print these too.
    Finding,
    /// A count of failed tests, or a package whose tests failed.
    Failures,
    /// A count of errors or issues.
    Problems,
    /// The runner gave up, without saying why.
    GaveUp,
    /// Reads like an error, though it may be a passing test's log.
    Error,
    /// The summary of a whole run that passed.
    Passed(CheckKind),
    /// One package's or one binary's tests passed.
    PartPassed,
}

pub(crate) fn starts(line: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix))
}

fn holds(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}

/// The line is trimmed, and has no colours and no task prefix.
pub(crate) fn says(line: &str) -> Option<Says> {
    if line.starts_with("test ") && !line.starts_with("test result") {
        line.ends_with("... FAILED").then_some(Says::Fault)
    } else if let Some(done) = line.strip_prefix(['✓', '✔']) {
        passed(done.trim_start()).filter(|says| *says != Says::Passed(Test))
    } else if is_progress(line) {
        None
    } else if line.starts_with("FAIL\t") && !line.ends_with("failed]") {
        Some(Says::Failures)
    } else if line.contains(" mods/funs, found ") && !line.ends_with("no issues.") {
        Some(Says::Problems)
    } else if gave_up(line) {
        Some(Says::GaveUp)
    } else if is_fault(line) {
        Some(Says::Fault)
    } else if is_finding(line) {
        Some(Says::Finding)
    } else {
        tally(line).or_else(|| passed(line)).or_else(|| is_error(line).then_some(Says::Error))
    }
}

/// What a runner prints for each test or package that is under way or went well.
pub(crate) fn is_progress(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "=== RUN",
        "=== PAUSE",
        "=== CONT",
        "--- PASS",
        "--- SKIP",
        "Compiling ",
        "PASS ",
        "PASSED ",
        "✓",
        "✔",
        "√",
    ];
    let mut words = line.split(' ');
    starts(line, STARTS)
        || line.ends_with("... ok")
        || line
            .strip_prefix("ok ")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || words.any(|word| word == "PASSED" || word == "SKIPPED")
}

fn gave_up(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "FAIL\t",
        "ERROR task failed",
        "error: could not compile",
        "error: test failed",
        "error: aborting due",
        "error: Recipe",
        "error Command failed",
        "error: script ",
        "npm ERR!",
        "npm error",
        "ELIFECYCLE",
        "BUILD FAILED",
        "Build FAILED",
        "** BUILD FAILED",
        "** TEST FAILED",
        "Failed to compile",
        "== Compilation error",
        "ninja: build stopped",
        "task: Failed to run",
        "Halting VM with exit status",
        "Compilation failed due to warnings",
    ];
    line == "FAIL"
        || starts(line, STARTS)
        || line.ends_with("BUILD FAILURE")
        || line.starts_with("make") && line.contains(": *** ") && line.contains("] Error")
}

fn is_fault(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "--- FAIL",
        "FAIL ",
        "FAIL: ",
        "error[",
        "panic: ",
        "Diff in ",
        "Would reformat",
        "would reformat",
        "not ok ",
        "rspec ./",
        "** (CompileError)",
        "● ",
        "** (Mix)",
        "make: *** No ",
    ];
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let numbered =
        line[digits..].strip_prefix(") ").filter(|_| line[..digits].parse::<u16>().is_ok());
    starts(line, STARTS)
        && !line.contains("# TODO")
        && (!line.starts_with('●') || line.contains(" › "))
        || starts(line, &["FAILED ", "ERROR "])
            && holds(line, &["::", ".py"])
            && line.split(' ').nth(1).is_some_and(|test| test.contains(".py"))
        || numbered.is_some_and(|name| starts(name, &["test ", "doctest "]))
        || line.contains("error") && holds(line, &["): error ", " - error TS", " - error: "])
        || line.starts_with("error TS")
        || line.ends_with("...Failed")
}

/// `src/a.go:3:7: message`, or `a.py:3: error: message`.
fn is_finding(line: &str) -> bool {
    let mut parts = line.strip_prefix("vet: ").unwrap_or(line).splitn(4, ':');
    let is_number = |part: &str| part.parse::<u32>().is_ok();
    let (Some(path), Some(row), Some(third)) = (parts.next(), parts.next(), parts.next()) else {
        return false;
    };
    let message = parts.next().unwrap_or_default().trim();
    let is_place = path.contains('.')
        && path.starts_with(|c: char| !c.is_ascii_digit())
        && !path.contains(' ')
        && is_number(row);
    is_place
        && (third == " error"
            || is_number(third)
                && !message.is_empty()
                && !starts(message, &["warning", "note", "help"]))
}

fn is_error(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "error:",
        "Error:",
        "ERROR:",
        "fatal:",
        "FATAL",
        "E   ",
        "** (",
        "[ERROR]",
        "Type error:",
        "CONFLICT",
        "! [",
        "remote: error",
        "level=error",
        "error during build",
        "✘ [ERROR]",
    ];
    let first = line.split(' ').next().unwrap_or_default();
    starts(line, STARTS)
        || line.starts_with("thread '") && line.contains(" panicked at ")
        || is_rule_code(first)
        || first.ends_with("Error:")
        || first.ends_with("Exception:")
        || first.starts_with(|c: char| c.is_ascii_digit())
            && first.contains(':')
            && line.contains("  error  ")
        || line.contains(": ")
            && holds(
                line,
                &[
                    "command not found",
                    ": not found",
                    "No such file or directory",
                    "no such file or directory",
                    "Permission denied",
                    "is not recognized as",
                    "No module named",
                ],
            )
}

/// Ruff heads each finding with a code such as `F401`.
fn is_rule_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    (1..=4).contains(&(word.len() - digits.len()))
        && (3..=4).contains(&digits.len())
        && digits.parse::<u16>().is_ok()
}

/// A line of counts, such as `2 failed, 10 passed in 1.2s` or `Tests run: 4, Failures: 0`.
fn tally(line: &str) -> Option<Says> {
    const STARTS: &[&str] = &[
        "Tests",
        "Test Files",
        "Test Suites",
        "test result:",
        "Found ",
        "✖ ",
        "Summary [",
        "Executed ",
        "Passed!",
        "Failed!",
        "FAILED (",
        "Total errors",
        "Result:",
        "# pass",
        "# fail",
        "ℹ pass",
        "ℹ fail",
        "[INFO] Tests run",
        "[ERROR] Tests run",
    ];
    if line.len() > 200 || !(line.starts_with(|c: char| c.is_ascii_digit()) || starts(line, STARTS))
    {
        return None;
    }
    let lower = line.to_ascii_lowercase();
    let is_gap = |c| matches!(c, ' ' | ',' | ';' | '(' | ')' | '|' | '=' | '.');
    let mut words = Vec::with_capacity(32);
    words.extend(lower.split(is_gap).filter(|word| !word.is_empty()));
    // A log line that begins with a date or a line number is no summary.
    if line.starts_with(|c: char| c.is_ascii_digit())
        && !(words.len() > 1
            && words[0].parse::<u32>().is_ok()
            && among(words[1].trim_end_matches(':'), COUNTED)
            && line.contains(words[1]))
    {
        return None;
    }
    let labels_first = line.starts_with(['#', 'ℹ', '['])
        || starts(line, &["Tests run", "Passed!", "Failed!", "FAILED (", "Total errors"]);
    let pairs = words
        .windows(2)
        .map(|pair| if labels_first { (pair[1], pair[0]) } else { (pair[0], pair[1]) });
    let counts: Vec<(u32, &str)> = pairs
        .filter_map(|(number, label)| Some((number.parse().ok()?, label.trim_end_matches(':'))))
        .collect();
    let count = |labels: &[&str]| {
        counts.iter().filter(|(_, label)| labels.contains(label)).map(|(number, _)| *number).max()
    };
    let all_fixed = count(&["remaining"]) == Some(0);
    let (failures, faults) = (
        count(&["failed", "fail", "failing", "failure", "failures"]),
        count(&["error", "errors", "issue", "issues", "offense", "offenses"]),
    );
    let passes = count(&["passed", "pass", "passing"]);
    if failures > Some(0) || faults > Some(0) && passes.is_some() {
        Some(Says::Failures)
    } else if faults > Some(0) && !all_fixed {
        Some(Says::Problems)
    } else if line.starts_with("test result: ok") {
        Some(Says::PartPassed)
    } else if passes > Some(0) || failures == Some(0) && !line.starts_with(['#', 'ℹ']) {
        Some(Says::Passed(Test))
    } else {
        (all_fixed || faults == Some(0)).then_some(Says::Passed(Lint))
    }
}

const COUNTED: &str = "passed pass passing failed fail failing test tests doctest doctests property properties example examples runs error errors issue issues file files";

fn passed(line: &str) -> Option<Says> {
    const LINTS: &[&str] = &[
        "All checks passed",
        "Success: no issues found",
        "All matched files use Prettier",
        "No ESLint warnings or errors",
        "done (passed successfully)",
    ];
    const BUILDS: &[&str] = &[
        "Build succeeded",
        "Build complete!",
        "** BUILD SUCCEEDED",
        "built in ",
        "Successfully built",
    ];
    if line.starts_with("ok  ") && line.contains('\t') {
        Some(Says::PartPassed)
    } else if starts(
        line,
        &[
            "OK (",
            "** TEST SUCCEEDED",
            "All tests passed",
            "100% tests passed",
            "BUILD SUCCESSFUL",
            "[INFO] BUILD SUCCESS",
        ],
    ) || line == "OK"
    {
        Some(Says::Passed(Test))
    } else if starts(line, LINTS)
        || line.ends_with("found no issues.")
        || line.ends_with("no offenses detected")
        || line.ends_with(" already formatted")
    {
        Some(Says::Passed(Lint))
    } else {
        (starts(line, BUILDS) || line.starts_with("Finished ") && line.contains("target(s) in"))
            .then_some(Says::Passed(Build))
    }
}

/// Reads like a complaint, in no form that a runner is known by.
pub(crate) fn complains(line: &str) -> bool {
    let lower = line.get(..line.floor_char_boundary(200)).unwrap_or_default().to_ascii_lowercase();
    let is_complaint = [
        "error",
        "cannot",
        "can't",
        "could not",
        "unable to",
        "failed",
        "not found",
        "denied",
        "invalid",
        "unknown",
        "missing",
        "timed out",
        "are ignored",
        "nothing to commit",
        "no changes added",
    ]
    .iter()
    .any(|word| lower.contains(word));
    is_complaint
        && !line.starts_with(['=', '-'])
        && !is_progress(line)
        && !matches!(says(line), Some(Says::GaveUp | Says::PartPassed | Says::Passed(_)))
}
