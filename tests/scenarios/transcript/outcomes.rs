//! Outcomes that come late, lie in a file, or are reported by the client.

use wrapup::facts::model::{Outcome, Reference};

use super::work::turn_of;
use super::*;

/// A command whose result carries the client's `toolUseResult`.
fn runs_with(session: &mut Session, command: &str, output: &str, detail: Value) {
    let id = session.claude_starts("Bash", json!({"command": command}));
    session.tool_returns(&id, output, true, detail);
}

fn starts_in_background(session: &mut Session, command: &str) {
    let started = "Command running in background with ID: b1.";
    runs_with(session, command, started, json!({"backgroundTaskId": "b1"}));
}

fn notice(session: &mut Session, status: &str, file: &Path) {
    session.row(user_row(format!(
        "<task-notification>\n<task-id>b1</task-id>\n<output-file>{}</output-file>\n\
         <status>{status}</status>\n</task-notification>",
        file.display()
    )));
}

fn stored(dir: &Path, name: &str, text: &str) -> std::path::PathBuf {
    let path = dir.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn a_background_check_gets_its_outcome_from_the_notice_even_in_a_later_turn() {
    let dir = tempfile::tempdir().unwrap();
    let file = stored(dir.path(), "tasks/b1.output", "--- FAIL: TestTide (0.00s)\nFAIL");
    let facts = facts_of(|session| {
        session.user_says("Run the suite");
        starts_in_background(session, "go test ./... | tail");
        session.user_says("And meanwhile?");
        notice(session, "completed", &file);
        notice(session, "completed", &file);
    });
    assert_eq!(facts.turns[0].commands[0].outcome, Outcome::Ran);
    let failing = &facts.state.failing[0];
    assert_eq!((&*failing.result, failing.runs), ("--- FAIL: TestTide (0.00s)", 1));
}

#[test]
fn a_background_check_does_not_cover_edits_made_while_it_ran() {
    let (_, state) = turn_of(|session| {
        session.claude_runs("pytest", "1 failed in 1s", false);
        starts_in_background(session, "pytest");
        session.claude_edits("a.py");
        notice(session, "completed", Path::new("/gone/tasks/b1.output"));
    });
    assert!(state.failing.is_empty() && state.not_run_again.is_empty());
    assert_eq!(state.checks[0].command.outcome, Outcome::Passed);
    assert_eq!(state.checks[0].changed_since, ["a.py"]);
}

#[test]
fn only_the_clients_own_output_files_are_read() {
    let dir = tempfile::tempdir().unwrap();
    for (name, outcome) in [("tool-results/a.txt", Outcome::Failed), ("notes/a.txt", Outcome::Ran)]
    {
        let file = stored(dir.path(), name, "test_a PASSED\n=== 1 failed, 9 passed in 2s ===");
        let preview = format!(
            "<persisted-output>\nOutput too large (57KB). Full output saved to: {}\n\n\
             Preview (first 2KB):\ntest_a PASSED\n...\n</persisted-output>",
            file.display()
        );
        let detail = json!({"persistedOutputPath": file});
        let (turn, _) = turn_of(|session| runs_with(session, "pytest -v | cat", &preview, detail));
        assert_eq!(turn.commands[0].outcome, outcome);
    }
}

#[test]
fn a_passing_line_is_never_quoted_as_the_failure() {
    let cut =
        "t.py::test_error_page PASSED\n\n... [20012 characters truncated] ...\n\nt.py::test_b PA";
    let (turn, _) = turn_of(|session| session.claude_runs("pytest -v", cut, false));
    assert_eq!((turn.commands[0].outcome, &*turn.commands[0].result), (Outcome::Failed, ""));
}

#[test]
fn what_the_client_saw_a_script_do_is_recorded() {
    let (turn, state) = turn_of(|session| {
        let file = session.cwd.join("client.py");
        let seen = json!({
            "bashEditDiff": {"changedFiles": [file]},
            "gitOperation": {"commit": {"sha": "ea5723d", "kind": "committed"}},
        });
        runs_with(session, "sh generate.sh", "", seen);
        let switched = json!({"bashEditDiff": {"changedFiles": [session.cwd.join("theirs.py")]}});
        runs_with(session, "git switch main", "", switched);
    });
    assert_eq!((shown(&turn), &*turn.commits[0].sha), (vec!["client.py"], "ea5723d"));
    assert!(state.changed);
}

#[test]
fn a_check_is_named_by_the_check_and_a_formatter_outdates_its_failure() {
    let (_, state) = turn_of(|session| {
        let command = "S=/tmp/scratch\nCGO_ENABLED=0 go test ./... 2>&1 | tee $S/out.log";
        session.claude_runs(command, "--- FAIL: TestTide", true);
        session.claude_runs("gofmt -w .", "", true);
    });
    assert_eq!(state.checks[0].command.text, "go test ./...");
    assert_eq!((state.failing.len(), state.not_run_again.len()), (0, 1));
}

#[test]
fn a_service_is_quoted_with_what_it_made() {
    let answer = r#"{"id": 32187, "url": "https://help.example.com/t/32187", "host": "192.0.2.9",
        "user": {"id": 7}, "api_token": "hunter22hunter22"}"#;
    let (by_shell, _) = turn_of(|it| it.claude_runs("curl -X POST $DESK/tickets", answer, true));
    let (by_tool, _) = turn_of(|it| it.claude_uses("mcp__desk__create", json!({}), answer, true));
    for turn in [by_shell, by_tool] {
        let result = &turn.commands[0].result;
        assert!(result.starts_with(r#"{"id": 32187"#) && !result.contains("hunter"), "{result}");
        let expected = [
            Reference::Url("https://help.example.com/t/32187".into()),
            Reference::Ticket("id 32187".into()),
            Reference::Server("192.0.2.9".into()),
        ];
        assert_eq!(turn.references, expected);
    }
}
