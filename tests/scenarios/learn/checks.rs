//! `learn check` and `learn list`

use std::path::PathBuf;

use serde_json::{Value, json};
use wrapup::base::hash::{sha256, token};

use super::case::{Case, file_of};
use crate::support::{CommandOutput, files_under, read};

fn check(case: &Case, id: &str, session: &str, result: &str, more: &[&str]) -> CommandOutput {
    case.run(&[&["check", id, "--session", session, "--result", result], more])
}

fn list(case: &Case) -> Value {
    case.run(&[&["list", "--json"]]).json()
}

fn records(case: &Case) -> Vec<PathBuf> {
    let mut files = files_under(&case.home.wrapup_home);
    files.retain(|path| path.parent().unwrap().ends_with("lesson-checks"));
    files
}

#[test]
fn a_check_is_kept_privately_with_the_files_hash_at_the_time() {
    let case = Case::on(file_of(&["a", "b"]));
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let evidence = format!("pushed with {secret}");
    check(&case, "a", "s-2", "used", &["--task", "Add logout", "--evidence", &evidence]).ok();
    assert_eq!(files_under(&case.home.project), [case.path("Learnings.md")]);
    assert!(!read(&records(&case)[0]).contains(&secret));

    case.home.write("Learnings.md", file_of(&["a", "b", "c"]));
    let listed = list(&case);
    let kept = &listed["lessons"][0]["checks"][0];
    assert_eq!(kept["learnings_sha256"], sha256(file_of(&["a", "b"])));
    assert_eq!([&kept["session"], &kept["result"], &kept["task"]], ["s-2", "used", "Add logout"]);
    assert!(kept["evidence"].as_str().unwrap().starts_with("pushed with "));
    assert_eq!(listed["lessons"][1]["checks"], json!([]));
}

#[test]
fn the_list_tallies_each_lesson_and_a_repeat_counts_once() {
    let case = Case::on(file_of(&["a", "b"]));
    for (session, result) in
        [("s-2", "used"), ("s-2", "used"), ("s-3", "used"), ("s-4", "contradicted")]
    {
        check(&case, "a", session, result, &["--task", "Fix\nit\x1b"]).ok();
        case.home.pass_minutes(24 * 60);
    }
    let said = case.run(&[&["list"]]).ok();
    let expected = "2 lessons, not imported by CLAUDE.md → wrapup learn init

a  used 2 · ignored 0 · contradicted 1
  Start Redis first.
  2026-03-04 used in s-2 · Fix it␛
  2026-03-06 used in s-3 · Fix it␛
  2026-03-07 contradicted in s-4 · Fix it␛

b  not checked yet
  Start Redis first.
";
    assert!(said.ends_with(expected), "{said}");
    case.run(&[&["init"]]).ok();
    assert_eq!(list(&case)["imported"], true);
}

#[test]
fn a_label_may_be_followed_by_a_no_break_space() {
    let case = Case::on(file_of(&["a"]).replace(": ", ":\u{A0}"));
    assert_eq!(list(&case)["lessons"][0]["lesson"], "Start Redis first.");
}

#[test]
fn a_check_needs_a_present_lesson_and_a_different_session() {
    let case = Case::on(file_of(&["a"]));
    case.holds("has no lesson \"b\"", |case| check(case, "b", "s-2", "used", &[]));
    case.holds("a session id is", |case| check(case, "a", "s 2", "used", &[]));
    for source in ["s-1", &token("s-1")] {
        case.holds("the lesson came from", |case| check(case, "a", source, "used", &[]));
    }
    Case::on(file_of(&["a"]).replace("s-1", &token("s-1")))
        .holds("the lesson came from", |case| check(case, "a", "s-1", "used", &[]));
    assert!(
        check(&case, "a", "s-2", "liked", &[]).fails(2).contains("used, ignored, contradicted")
    );
}

#[test]
fn a_new_lesson_under_an_old_id_starts_with_no_record() {
    let case = Case::on(file_of(&["a"]));
    check(&case, "a", "s-2", "contradicted", &[]).ok();
    let case = case.with("/sessionId", "s-2").with("/remove", json!(["a"])).with("/add/0/id", "a");
    case.passes();
    assert_eq!(list(&case)["lessons"][0]["checks"], json!([]));
}

#[test]
fn a_record_that_is_newer_or_broken_is_named_and_left_alone() {
    let case = Case::on(file_of(&["a"]));
    check(&case, "a", "s-2", "used", &[]).ok();
    let record = &records(&case)[0];
    for (content, cause) in [(r#"{"format": 2}"#, "newer wrapup"), ("{", "EOF")] {
        case.home.write(record, content);
        assert!(list(&case)["problems"][0].as_str().unwrap().contains(cause));
        assert_eq!(read(record), content);
    }
}
