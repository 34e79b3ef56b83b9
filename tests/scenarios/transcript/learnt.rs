//! Errors, explanations, reasons and titles.

use wrapup::facts::model::{DecisionKind, Failure};

use super::work::turn_of;
use super::*;

const BUILD_ERRORS: &str = "   Compiling tides\nerror[E0308]: mismatched types\n --> src/a.rs:3:5\n  \
    |\n3 |     connect(\"x\")\nerror: PASSWORD=hunter22 was refused\nerror: could not compile `tides`";

fn lines(failure: &Failure) -> Vec<&str> {
    failure.diagnostics.iter().map(String::as_str).collect()
}

#[test]
fn an_error_is_kept_with_what_changed_before_the_command_passed() {
    let (turn, _) = turn_of(|session| {
        session.claude_edits("before.rs");
        for file in ["src/a.rs", "src/b.rs"] {
            session.claude_runs("cargo build 2>&1 | tail", BUILD_ERRORS, true);
            session.claude_edits(file);
        }
        session.claude_runs("cargo build -q", "", true);
    });
    let [failure] = &turn.failures[..] else { panic!("{:?}", turn.failures) };
    let expected = [
        "error[E0308]: mismatched types",
        "--> src/a.rs:3:5",
        "error: PASSWORD=[REDACTED] was refused",
    ];
    assert_eq!((&*failure.command, lines(failure)), ("cargo build", expected.to_vec()));
    assert_eq!(failure.passed_after.as_ref().unwrap(), &["src/a.rs", "src/b.rs"]);
}

#[test]
fn a_later_turn_that_mends_an_error_repeats_its_first_line() {
    let facts = facts_of(|session| {
        session.user_says("Run the import");
        let trace = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'vat'";
        session.claude_runs("python3 import.py", trace, false);
        session.user_says("Mend it");
        session.claude_edits("import.py");
        session.claude_runs("python3 import.py", "12 rows", true);
    });
    let mended = &facts.turns[1].failures[0];
    assert_eq!(facts.turns[0].failures[0].passed_after, None);
    assert_eq!(lines(mended), ["KeyError: 'vat'"]);
    assert_eq!(mended.passed_after.as_ref().unwrap(), &["import.py"]);
    assert!(facts.state.failing.is_empty());
}

#[test]
fn a_tests_expectation_is_kept_without_its_chatter() {
    let output =
        "=== RUN TestSum\n  a_test.go:9: Phase 1\n  a_test.go:12: got 3, want 4\n--- FAIL: TestSum";
    let (turn, _) = turn_of(|session| session.claude_runs("go test -v", output, false));
    assert_eq!(lines(&turn.failures[0]), ["a_test.go:12: got 3, want 4", "--- FAIL: TestSum"]);
}

#[test]
fn what_a_lookup_prints_is_not_kept_and_a_flood_is_cut() {
    let (turn, _) = turn_of(|session| {
        session.claude_runs("cat app.log missing", "ERROR: Ana's card was declined", false);
        for run in 0..100 {
            let flood: String =
                (0..50).map(|row| format!("a{run}.go:{row}:1: undefined\n")).collect();
            session.claude_runs("go build", &flood, false);
        }
    });
    let [failure] = &turn.failures[..] else { panic!("{:?}", turn.failures) };
    assert!((80..=160).contains(&failure.diagnostics.len()));
}

#[test]
fn explanations_are_kept_without_their_announcements() {
    let (turn, _) = turn_of(|session| {
        for (at, said) in [
            "Now let me run the tests to see whether everything still passes after all of these changes to the parser and the lexer.",
            "Aha! The issue is that the timeout defaults to zero. Let me set one:\n```go\nt := 5\n```",
            "All tests pass.",
        ]
        .iter()
        .enumerate()
        {
            session.row(text_row(&at.to_string(), said, None));
            session.claude_edits("a.go");
        }
    });
    assert_eq!(turn.explanations, ["The issue is that the timeout defaults to zero."]);
}

#[test]
fn a_refusal_is_a_decision_only_with_a_reason() {
    for (next, is_reason) in [
        ("Use the client that we already have", true),
        ("sorry, that was a mistake, go on", false),
        ("continue", false),
        ("ok, bye", false),
    ] {
        let facts = facts_of(|session| {
            session.user_says("Add a cache");
            let refusal = "The user doesn't want to proceed with this tool use.";
            session.claude_uses("Edit", json!({"file_path": "Cargo.toml"}), refusal, false);
            session.row(user_row("[Request interrupted by user for tool use]"));
            session.user_says(next);
        });
        let what = "editing Cargo.toml".to_owned();
        assert_eq!(facts.turns[0].rejected, std::slice::from_ref(&what));
        let decisions: Vec<_> =
            facts.turns.into_iter().flat_map(|turn| turn.decisions).map(|it| it.kind).collect();
        let reason = is_reason.then(|| DecisionKind::Refusal { what, said: Some(next.into()) });
        assert_eq!(decisions, Vec::from_iter(reason), "{next}");
    }
}

#[test]
fn a_title_names_the_work() {
    for (requests, title) in [
        (&["Build the billing export"][..], "Build the billing export"),
        (&["Hi Claude, can you please add a dark theme?"], "Add a dark theme"),
        (
            &["can you take a look at this?\nKeyError in invoice totals"],
            "KeyError in invoice totals",
        ),
        (&["can you take a look at this?", "Round the invoice totals"], "Round the invoice totals"),
        (&["can you take a look at this?"], "a.txt"),
        (&["請求書の合計を丸めてください"], "請求書の合計を丸めてください"),
    ] {
        let facts = facts_of(|session| {
            requests.iter().for_each(|request| session.user_says(request));
            session.claude_edits("a.txt");
        });
        assert_eq!(facts.state.title.unwrap(), title);
    }
}
