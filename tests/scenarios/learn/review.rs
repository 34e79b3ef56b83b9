//! `learn review`, on the terminal that util-linux's `script` provides.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;
use wrapup::base::hash::sha256;

use super::case::{Case, EVIDENCE, LINES, block, file_of, lesson};
use crate::support::CommandOutput;

const APPROVAL: &str = ".claude/lesson-approval-s-1.json";

/// Runs a shell command on a terminal. All that it prints is in `stdout`.
pub fn on_terminal(case: &Case, command: &str, typed: &str) -> CommandOutput {
    let mut script = case.home.command("/usr/bin/script");
    // An echo of what is typed could land in the middle of a message.
    script.env("NO_COLOR", "1").args(["--echo=never", "-qec", command, "/dev/null"]);
    let mut child = script.stdin(Stdio::piped()).spawn().unwrap();
    // Kept open, since at its end `script` waits two seconds for what is unread.
    let mut keyboard = child.stdin.take().unwrap();
    let _ = keyboard.write_all(typed.as_bytes());
    let mut ran = CommandOutput::wait(child);
    ran.stdout = ran.stdout.replace("\r\n", "\n");
    ran
}

fn command() -> String {
    format!("wrapup learn review --proposal p.json {}", EVIDENCE.join(" "))
}

fn review(case: &Case, typed: &str) -> String {
    case.home.write("p.json", case.proposal.to_string());
    on_terminal(case, &command(), typed).ok()
}

#[track_caller]
fn review_holds(case: &Case, command: &str, typed: &str, cause: &str) {
    case.home.write("p.json", case.proposal.to_string());
    case.holds(cause, |case| {
        let CommandOutput { code, stdout, .. } = on_terminal(case, command, typed);
        // The terminal may echo what was typed only after the program has ended.
        let said = &stdout[stdout.find("HOLD: ").unwrap_or(0)..];
        let stderr = said.strip_suffix(&format!("\n{typed}")).unwrap_or(said).to_owned();
        CommandOutput { code, stdout: String::new(), stderr }
    });
}

/// Pastes the last line printed into a shell in another folder.
fn paste(case: &Case, said: &str) {
    let mut shell = case.home.command("sh");
    shell.current_dir(&case.home.claude_dir).args(["-c", said.lines().last().unwrap()]);
    CommandOutput::of(&mut shell, "").ok();
}

#[test]
fn the_diff_and_the_evidence_are_shown_and_a_yes_approves_the_same_bytes() {
    let case = Case::on(file_of(&["a"])).with("/add/0/evidence/1/line", 8);
    let case = case.with("/add/0/evidence/1/sha256", sha256(LINES[7]));
    let said = review(&case, "\nmaybe\nY\n");
    for shown in [
        " Source session: s-1\n",
        "+\n+## redis\n+Scope: tests\n",
        "\n\n      2 │ \n      3 │ ● Bash(cargo test)\n>     4 │   ⎿  error: connection refused\n",
        "      6 │   ⎿  test result: ok\n\n",
        ">     8 │ ● They pass once Redis runs.\n",
        "warning: redis resembles the present lesson a",
    ] {
        assert!(said.contains(shown), "{shown:?} is not in:\n{said}");
    }
    assert_eq!(said.matches("Add redis?").count(), 3);
    assert_eq!(case.learnings(), file_of(&["a"]));
    assert_eq!(case.json(APPROVAL), case.approve());
    paste(&case, &said);
    assert!(case.learnings().contains("\n## redis\n"));
}

#[test]
fn a_rejection_makes_a_new_proposal_which_is_what_gets_approved() {
    let mut new_z = lesson("z");
    new_z["scope"] = "other".into();
    let case = Case::on(file_of(&["x", "y", "z"]))
        .with("/add", json!([lesson("a"), lesson("b"), new_z]))
        .with("/remove", json!(["x", "y", "z"]));
    let said = review(&case, "no\nyes\nn\nn\ny\n");
    let asked = ["Add a?", "Add b?", "Replace z?", "Remove x?", "Remove y?"];
    assert!(asked.map(|question| said.find(question).unwrap()).is_sorted());
    assert_eq!(case.json("p.json"), case.proposal);
    let original = ["apply", "--proposal", "p.json", "--approval", APPROVAL];
    case.holds("proposalSha256", |case| case.run(&[&original, &EVIDENCE]));
    paste(&case, &said);
    assert_eq!(case.learnings(), file_of(&["b", "x", "z"]));
}

#[test]
fn rejecting_everything_withdraws_an_earlier_approval() {
    let case = Case::new();
    review(&case, "y\n");
    assert!(case.path(APPROVAL).exists());
    assert!(review(&case, "n\n").contains("Nothing was approved"));
    assert!(!case.path(APPROVAL).exists());
}

#[test]
fn an_unfinished_review_approves_nothing() {
    let case = Case::new().with("/add", json!([lesson("a"), lesson("b")]));
    for typed in ["y\nq\n", "y\n\x04"] {
        review_holds(&case, &command(), typed, "left unfinished");
    }
}

#[test]
fn what_apply_would_hold_is_not_approved() {
    review_holds(&Case::new().with("/baseSha256", ""), &command(), "y\n", "baseSha256");
    let blocks: String = (0..20).map(|number| block(&number.to_string())).collect();
    let full = Case::on(format!("# Learnings\n{blocks}")).with("/remove", json!(["0"]));
    review_holds(&full, &command(), "y\nn\n", "the limit is 20");
}

#[test]
fn a_review_needs_a_terminal_outside_any_tool_call() {
    let case = Case::new();
    for command in [format!("echo y | {}", command()), format!("{} >/dev/null", command())] {
        review_holds(&case, &command, "y\n", "needs a terminal");
    }
    for name in
        ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI"]
    {
        review_holds(&case, &format!("{name}=1 {}", command()), "y\n", "tool call");
    }
}

#[test]
fn odd_paths_survive_the_paste_and_an_export_line_cannot_pose_as_another() {
    let case = Case::new();
    let name = "../it's $HOME/a b.txt";
    case.home.write(name, "real\r>     2 │ fake\u{202E}\n");
    let draft = json!({"add": [
        {"id": "a", "scope": "b", "lesson": "c", "failure": "d", "evidence": [1]},
    ]});
    let args =
        ["propose", "--session", "s", "--body", "-", "--export", name, "--allowed-root", "~"];
    let proposed = CommandOutput::of(&mut case.learn(&[&args]), draft.to_string()).ok();
    let said = on_terminal(&case, proposed.lines().last().unwrap(), "y\n").ok();
    assert!(said.contains(">     1 │ real␍>     2 │ fake\u{FFFD}\n"), "{said}");
    paste(&case, &said);
    assert!(case.learnings().contains("\n## a\n"));
}
