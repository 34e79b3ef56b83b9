//! The other commands that write documents: after a fault and a second run, all is as if nothing happened.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::strace::at_every_call_in;
use crate::support::{Sandbox, Session, files_under, read};

/// The documents in the sandbox, without what may fairly differ after a retry.
fn outcome(home: &Sandbox) -> BTreeMap<String, String> {
    let store = home.wrapup_home.join("stores");
    let kept = |path: &std::path::PathBuf| {
        !path.starts_with(home.wrapup_home.join("state"))
            && path.extension().is_some_and(|end| end == "md")
    };
    let entry = |path: std::path::PathBuf| {
        let inside = path.strip_prefix(&store).map(|rest| rest.iter().skip(1).collect());
        let name: std::path::PathBuf =
            inside.unwrap_or_else(|_| path.strip_prefix(&home.home).unwrap().to_owned());
        let text = read(&path).replace(home.home.to_str().unwrap(), "~");
        let body = wrapup::log::Frontmatter::split(&text).1.lines();
        let body: Vec<_> = body.filter_map(wrapup::log::without_marks).collect();
        (
            name.display().to_string(),
            format!("{} {}", text.contains("\nrecapped:"), body.join("\n")),
        )
    };
    files_under(&home.home).into_iter().filter(kept).map(entry).collect()
}

/// These may leave a part of their work for later, or say in their report that they skipped it.
const MAY_PUT_OFF: [&str; 3] = ["sweep", "note", "checkpoint"];

/// Also checks that a run which ends well and warns of nothing has done all its work.
fn converges(args: &[&str], prepare: impl Fn(&Sandbox)) {
    let (home, when_done, expected) = (Sandbox::new(), OnceCell::new(), OnceCell::new());
    prepare(&home);
    let before = outcome(&home);
    at_every_call_in(&home, &args.join(" "), |home, trial| {
        let first = trial.run(home, home.command("wrapup").args(args), "");
        if first.code == 0 && first.stderr.is_empty() && !MAY_PUT_OFF.contains(&args[0]) {
            let now = outcome(home);
            assert_eq!(when_done.get_or_init(|| now.clone()), &now, "{}: {first:?}", trial.name);
        }
        let again = home.wrapup(args);
        // A checkpoint that could not be deleted waits until it is old enough to be an orphan.
        for checkpoint in home.checkpoints().iter().filter(|_| !home.logs().is_empty()) {
            home.age_file(checkpoint, 100);
            home.wrapup(&["recover", "--orphans"]).ok();
        }
        let after = outcome(home);
        assert_ne!(after, before, "{}: {again:?}", trial.name);
        assert_eq!(expected.get_or_init(|| after.clone()), &after, "{}: {again:?}", trial.name);
    });
}

pub(super) fn with_a_log(home: &Sandbox) {
    let mut session = home.start_session("a");
    session.user_says("Use ACME-123 for the upload");
    session.claude_plans(&[("Rotate the key", "pending")]);
    session.claude_edits("a.rs");
    session.claude_says("Done.");
    session.exit();
}

/// A session with a log, a checkpoint, a thread and a labelled entry.
fn with_files_of_each_kind(home: &Sandbox) {
    home.set_var("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1");
    let mut session = home.start_session("a");
    session.work("Use ACME-123 for the upload", "a.rs", "Done.");
    for command in [&["checkpoint", "save", "upload"][..], &["pause", "gate"]] {
        session.wrapup(&[command, &["--body", "-"]].concat(), "Rotate ACME-123.").ok();
    }
    session.exit();
    session.resume();
    session.work("Use ACME-124 instead", "a.rs", "Done.");
}

pub(super) fn with_a_transcript(home: &Sandbox) {
    past_session(home);
}

pub(super) fn with_a_swept_session(home: &Sandbox) -> Session<'_> {
    let session = past_session(home);
    home.wrapup(&["sweep"]).ok();
    session
}

fn past_session(home: &Sandbox) -> Session<'_> {
    let mut session = home.session("a");
    session.user_says("From before the install");
    session.claude_edits("a.rs");
    session.claude_says("Done.");
    home.pass_minutes(200);
    session
}

#[test]
#[ignore = "needs strace"]
fn sweep() {
    converges(&["sweep"], with_a_transcript);
}

#[test]
#[ignore = "needs strace"]
fn sweep_that_extends_a_log() {
    converges(&["sweep"], |home| {
        let mut session = with_a_swept_session(home);
        session.user_says("From after the sweep");
        session.claude_edits("b.rs");
        home.pass_minutes(200);
    });
}

#[test]
#[ignore = "needs strace"]
fn sweep_of_a_fork() {
    converges(&["sweep"], |home| {
        let parent = with_a_swept_session(home);
        let mut fork = home.session("b");
        fork.append(read(&parent.transcript));
        fork.user_says("Try it another way");
        fork.claude_edits("b.rs");
        home.pass_minutes(200);
    });
}

#[test]
#[ignore = "needs strace"]
fn verify() {
    converges(&["verify", "2026-03-04-session-01"], |home| drop(with_a_swept_session(home)));
}

#[test]
#[ignore = "needs strace"]
fn note() {
    converges(&["note", "Remember the milk"], |_| {});
}

#[test]
#[ignore = "needs strace"]
fn recap() {
    converges(&["recap", "--mark"], with_a_log);
}

#[test]
#[ignore = "needs strace"]
fn labelled_checkpoint() {
    converges(&["checkpoint", "save", "upload-key", "--body", "body.txt"], |home| {
        home.set_var("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1");
        home.write(".serena/project.yml", "project_name: demo\n");
        home.write("body.txt", "## Next\n- Rotate the key\n");
    });
}

#[test]
#[ignore = "needs strace"]
fn tasks_done() {
    converges(&["tasks", "done", "Rotate"], with_a_log);
}

#[test]
#[ignore = "needs strace"]
fn redact() {
    converges(&["redact"], |home| {
        with_files_of_each_kind(home);
        home.configure("[redact]\npatterns = ['ACME-[0-9]+']");
    });
}

#[test]
#[ignore = "needs strace"]
fn forget() {
    converges(&["forget", "--yes", &wrapup::base::hash::token("a")], with_files_of_each_kind);
}

#[test]
#[ignore = "needs strace"]
fn recover_by_hand() {
    converges(&["recover", "--latest", "--auto"], with_a_transcript);
}

#[test]
#[ignore = "needs strace"]
fn recover_with_a_review() {
    converges(&["recover", "--latest", "--auto", "--body", "body.txt"], |home| {
        with_a_transcript(home);
        home.write("body.txt", "## Decisions\n- Round half to even\n");
    });
}

#[test]
#[ignore = "needs strace"]
fn resume() {
    converges(&["resume", "printer", "--session", "b"], |home| {
        home.session("b").user_says("Go on");
        for slug in ["printer", "gate"] {
            home.wrapup_with_input(&["pause", slug, "--body", "-"], "Half way.").ok();
        }
    });
}

#[test]
#[ignore = "needs strace"]
#[cfg(feature = "http")]
fn draft() {
    use crate::recovery::server::{Answer, Server};
    let prose = serde_json::json!({"summary": "Uploaded it."}).to_string();
    let answer = serde_json::json!({"message": {"content": prose}, "done_reason": "stop"});
    let server = Server::start(vec![Answer::Http(200, "", answer.to_string())]);
    converges(&["draft", "2026-03-04-session-01"], |home| {
        home.set_var("OLLAMA_HOST", &server.url);
        home.configure("[model]\nname = 'small'");
        with_a_log(home);
    });
}

#[test]
#[ignore = "needs strace"]
fn project_part() {
    let home = Sandbox::new();
    home.git_init();
    home.git(&["clone", "-q", ".", "../clone"]);
    for (id, folder) in [("leaves", home.project.clone()), ("stays", home.home.join("clone"))] {
        let mut session = home.session_in(id, folder);
        session.work("Fix the upload", "a.rs", "Done.");
        session.exit();
    }
    at_every_call_in(&home, "project part", |home, trial| {
        trial.run(home, home.command("wrapup").args(["project", "part"]), "");
        home.wrapup(&["project", "part"]).ok();
        for (folder, id) in [(".", "leaves"), ("../clone", "stays")] {
            let listed = home.wrapup(&["-C", folder, "list", "--json"]).json();
            let ids: Vec<_> =
                listed.as_array().unwrap().iter().map(|it| &it["session_id"]).collect();
            assert_eq!(ids, [id], "{}", trial.name);
        }
    });
}
