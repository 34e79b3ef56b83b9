//! `learn propose`

use serde_json::{Value, json};

use super::case::{Case, EVIDENCE, LINES, file_of};
use crate::support::CommandOutput;

const PROPOSAL: &str = ".claude/lesson-proposal-s-1.json";

fn draft(id: &str, lesson: &str) -> Value {
    json!({"add": [
        {"id": id, "scope": "tests", "lesson": lesson, "failure": "Refused.", "evidence": [4, 6]},
    ]})
}

fn propose(case: &Case, draft: &Value, more: &[&str]) -> CommandOutput {
    let args = ["propose", "--session", "s-1", "--body", "-"];
    CommandOutput::of(&mut case.learn(&[&args, &EVIDENCE, more]), draft.to_string())
}

fn warnings(case: &Case, draft: &Value) -> Value {
    propose(case, draft, &["--json"]).json()["warnings"].clone()
}

#[test]
fn every_hash_is_filled_in_and_the_file_is_left_alone() {
    let case = Case::on(file_of(&["a"])).with("/remove", json!(["a"]));
    let mut draft = draft("redis", "Start Redis first.");
    draft["remove"] = json!(["a"]);
    let said = propose(&case, &draft, &[]).ok();
    assert!(said.contains("learn review") && said.contains("lesson-proposal-s-1.json"), "{said}");
    assert_eq!(case.json(PROPOSAL), case.proposal);
    assert_eq!(case.learnings(), file_of(&["a"]));
}

#[test]
fn a_skills_draft_is_filed_under_its_session_and_then_discarded() {
    let case = Case::new();
    let body = case.home.write("../.wrapup/drafts/d.json", draft("a", "b").to_string());
    let run = || case.run(&[&["propose", "--body", "~/.wrapup/drafts/d.json"], &EVIDENCE]);
    assert!(run().fails(2).contains("--session"));
    case.home.set_var("CLAUDE_CODE_SESSION_ID", "../../x");
    case.holds("a session id is", |_| run());
    case.home.set_var("CLAUDE_CODE_SESSION_ID", "s-2");
    run().ok();
    assert_eq!(case.json(".claude/lesson-proposal-s-2.json")["sessionId"], "s-2");
    assert!(!body.exists());
    case.holds("cannot read", |_| run());
}

#[test]
fn what_apply_would_hold_is_held_at_once() {
    let case = Case::on(file_of(&["a"]));
    let citing = |lines: Value| {
        let mut draft = draft("b", "Text.");
        draft["add"][0]["evidence"] = lines;
        draft
    };
    let long = |id| {
        let text = "🦀".repeat(400);
        json!({"id": id, "scope": text, "lesson": text, "failure": text, "evidence": [1]})
    };
    for (draft, cause) in [
        (draft("a", "Text."), "already in use"),
        (citing(json!([9])), "line 9 is not in the export"),
        (citing(json!([1, 2, 3, 4, 5, 6, 7])), "1 to 6 evidence lines"),
        (json!({}), "the proposal is empty"),
        (json!({"lessons": []}), "unknown field `lessons`"),
        (
            json!({"remove": ["a"], "add": (["b", "c", "d", "e", "f"].map(long))}),
            "the proposal would pass",
        ),
    ] {
        case.holds(cause, |case| propose(case, &draft, &[]));
    }
}

#[test]
fn a_secret_is_held_without_being_repeated_even_with_redaction_off() {
    let case = Case::new();
    case.home.configure("[redact]\nenabled = false\npatterns = ['ACME-[0-9]{6}']\n");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for (key, secret) in
        [("scope", &*token), ("lesson", &token), ("failure", &token), ("id", "ACME-123456")]
    {
        let mut draft = draft("a", "Text.");
        draft["add"][0][key] = secret.into();
        let said = case.holds(&format!("in its {key}"), |case| propose(case, &draft, &[]));
        assert!(!said.contains(secret), "{said}");
    }
}

#[test]
fn an_export_that_changed_since_it_was_indexed_is_held() {
    let case = Case::new();
    case.run(&[&["inspect", "--out", "i.json"], &EVIDENCE]).ok();
    let run = |case: &Case| propose(case, &draft("a", "Text."), &["--index", "i.json"]);
    run(&case).ok();
    case.home.write("../exports/a.txt", format!("A new first line\n{}", LINES.concat()));
    case.holds("index of another export", run);
}

#[test]
fn a_lesson_like_a_present_one_gets_a_warning_unless_it_replaces_it() {
    let case = Case::on(file_of(&["a"]));
    let mut alike = draft("b", "Always start redis FIRST");
    assert_eq!(warnings(&case, &alike), json!(["b resembles the present lesson a"]));
    assert!(propose(&case, &alike, &[]).stderr.starts_with("warning: b resembles"));
    assert_eq!(warnings(&case, &draft("b", "Run the linter first.")), json!([]));
    alike["remove"] = json!(["a"]);
    assert_eq!(warnings(&case, &alike), json!([]));
}

#[test]
fn a_lesson_that_git_shows_was_removed_gets_a_warning() {
    let case = Case::new();
    case.home.git_init();
    let commit = |file: String| {
        case.home.write("Learnings.md", file);
        case.home.git(&["add", "."]);
        case.home.git(&["commit", "-qm", "Change the lessons"]);
        case.home.git(&["rev-parse", "--short", "HEAD"])
    };
    let other = file_of(&["z"]).replace("Start Redis first.", "Pin the toolchain.");
    commit(other.clone() + &file_of(&["old"])["# Learnings\n".len()..]);
    let removal = commit(other.clone());
    commit(other.replace("Refused.", "Broke."));

    let expected =
        |id| json!([format!("{id} resembles old, which was removed (git show {removal})")]);
    assert_eq!(warnings(&case, &draft("new", "Start Redis first!")), expected("new"));
    assert_eq!(warnings(&case, &draft("old", "Other words.")), expected("old"));
    let present = json!(["new resembles the present lesson z"]);
    assert_eq!(warnings(&case, &draft("new", "Pin the toolchain.")), present);

    // A partial clone lacks the old versions, and they are not fetched.
    case.home.git(&["config", "uploadpack.allowFilter", "true"]);
    case.home.git(&["clone", "-q", "--no-local", "--filter=blob:none", ".", "../partial"]);
    let args = ["--json", "--project", "../partial"];
    let proposed = propose(&case, &draft("new", "Start Redis first!"), &args).json();
    assert_eq!(proposed["warnings"], json!([]));
}

#[test]
fn text_that_does_more_than_it_shows_gets_a_warning() {
    let case = Case::new();
    let about = |lesson| warnings(&case, &draft("a", lesson));
    assert_eq!(
        about("See @notes.md"),
        json!(["a would import the file @notes.md; put that in backticks"])
    );
    assert_eq!(about("Fine\u{E0041}"), json!(["a holds the invisible character U+E0041"]));
    assert_eq!(about("Use `@types/node` @ dev@example.com"), json!([]));
}
