use super::{files_with, foreign_log, past_session};
use crate::support::{Sandbox, read, remove};

#[test]
fn a_forgotten_session_leaves_nothing_and_never_comes_back() {
    let home = Sandbox::new();
    past_session(&home, "kept", "Paint the shed", "shed.rs", "Painted.");
    let mut session = home.start_session("a-b");
    session.work("Feed the otter", "a.rs", "Fed.");
    session.exit();
    session.resume();
    session.work("Walk the otter", "a.rs", "Walked.");
    session.wrapup(&["checkpoint", "save", "zoo", "--body", "-"], "Wash the otter").ok();
    let (store, token) = (home.store(), session.token.clone());
    let snapshot = format!("---\nsession_token: {token}\n---\n## Resume With\nThe otter\n");
    home.write(store.join("pause/2026-03-04-otter-pause-01.md"), snapshot);
    home.write(store.join("pause/_active.md"), "otter\n");
    home.write(store.join("session/2026/03/x.sync-conflict-1.md"), session.log());
    home.write(store.join(format!("session/2026/03/.{token}.x1.wrapup-tmp")), "torn otter");
    home.write(home.home.join(".wrapup/drafts/wrapup-a-b.md"), "otter");
    home.write(home.home.join(format!(".gemini/tmp/p/.wrapup/drafts/pause-{token}.md")), "otter");

    home.wrapup(&["report"]).ok();
    assert!(home.wrapup(&["forget", &token]).fails(2).contains("--yes"));
    assert!(session.log().contains("otter") && !store.join("forgotten").exists());

    let printed = home.wrapup(&["forget", "--yes", &token[..6]]).ok();
    assert!(printed.contains("cannot reach") && printed.contains("transcript"), "{printed}");
    let marker = home.wrapup_home.join("kept-out/sessions").join(&token);
    assert_eq!((files_with(&home, "otter"), files_with(&home, &token)), (vec![], vec![marker]));

    session.work("Weigh the otter", "a.rs", "Heavy.");
    session.exit();
    remove(&home.wrapup_home.join("state"));
    session.resume();
    session.exit();
    home.pass_minutes(600);
    assert_eq!(home.wrapup(&["sweep", "--json"]).json()["skipped"]["excluded"], 1);
    assert_eq!(files_with(&home, "otter"), [] as [std::path::PathBuf; 0]);
    assert!(home.only_log().contains("Paint the shed"));
    home.wrapup(&["forget", "--yes", &token]).ok();
}

#[test]
fn what_git_brings_back_of_a_forgotten_session_is_left_out_and_can_be_forgotten_again() {
    let home = Sandbox::new();
    home.git_init();
    home.wrapup(&["init", "--logs", "logs"]).ok();
    past_session(&home, "kept", "Paint the shed", "a.rs", "Painted.");
    let mut session = home.start_session("a");
    session.work("Feed the otter", "a.rs", "Fed the otter.");
    session.wrapup(&["note", "--kind", "remember", "Never wake the otter"], "").ok();
    session.wrapup(&["checkpoint", "save", "zoo", "--body", "-"], "Wash the otter").ok();
    session.wrapup(&["pause", "zoo", "--body", "-"], "## Resume With\nWalk the otter").ok();
    session.wrapup(&["save", "--body", "-"], "## Action Items\n- [ ] Weigh the otter").ok();
    session.exit();
    home.wrapup(&["note", "The otter bites"]).ok();
    home.write("a.rs", "fn feed() {}\n");
    home.git(&["add", "."]);
    home.git(&["commit", "-m", "Keep the logs"]);
    home.git(&["branch", "older"]);
    let logs = ["2026-03-04-session-02", "2026-03-04-session-03"];
    logs.iter().for_each(|log| drop(home.wrapup(&["forget", "-y", log]).ok()));
    home.git(&["add", "."]);
    home.git(&["commit", "-m", "Forget two"]);
    home.git(&["checkout", "older"]);
    assert_eq!(home.logs().len(), 3);

    let report = home.home.join("report.html");
    home.wrapup(&["report", "--out", report.to_str().unwrap()]).ok();
    let mut shown = vec![read(&report), home.start_session("b").context().to_owned()];
    remove(&report);
    for command in ["search the", "list", "show", "digest", "tasks", "why a.rs", "notes", "recap"] {
        shown.push(home.wrapup(&command.split(' ').collect::<Vec<_>>()).ok());
    }
    shown.extend([&["threads"][..], &["resume", "zoo"]].map(|args| home.wrapup(args).ok()));
    shown.push(home.wrapup(&["checkpoint", "show", "zoo"]).fails(1));
    for text in shown {
        assert!(!text.contains("otter") && logs.iter().all(|log| !text.contains(log)), "{text}");
    }
    for name in [logs[0], &session.token[..6]] {
        assert!(home.wrapup(&["show", name]).fails(1).contains("was forgotten"));
    }

    home.wrapup(&["forget", "-y", &session.token]).ok();
    home.wrapup(&["forget", "-y", logs[1]]).ok();
    assert!(home.only_log().contains("shed") && files_with(&home, "otter").is_empty());
}

#[test]
fn only_a_log_of_the_store_is_removed_and_a_shared_token_takes_no_other() {
    let home = Sandbox::new();
    let outside = home.write("notes.md", "---\nsession_token: 0123456789abcdef\n---\nMine");
    assert!(home.wrapup(&["forget", "-y", "notes.md"]).fails(1).contains("not a log"));
    assert!(home.wrapup(&["forget", "-y", "nobody"]).fails(1).contains("no session"));
    let logs = ["2026-03-01", "2026-03-02"].map(|date| foreign_log(&home, date, "Old work"));
    for log in &logs {
        home.write(log, read(log).replace("tags:", "session_token: 48213\ntags:"));
    }
    home.wrapup(&["forget", "-y", "2026-03-01-session-01"]).ok();
    assert!(outside.exists() && !logs[0].exists() && logs[1].exists());
    assert!(!home.store().join("forgotten").exists());
}

#[test]
fn a_session_is_forgotten_in_its_own_project_from_anywhere_but_never_by_an_empty_name() {
    let home = Sandbox::new();
    let elsewhere = home.home.to_str().unwrap();
    let mut session = home.start_session("a");
    session.work("Feed the otter", "a.rs", "Fed.");
    assert!(session.wrapup(&["forget", "-y", ""], "").fails(2).contains("no session is named"));
    session.exit();
    let (log, text) = (home.logs().remove(0), home.only_log());
    home.write(&log, text.replace("format: 1", "format: 9"));
    assert!(home.wrapup(&["forget", "-y", "a"]).fails(1).contains("newer wrapup"));
    assert!(log.exists() && !home.store().join("forgotten").exists());
    home.write(&log, text);

    // No hook has seen this one: its transcript alone tells its project.
    let mut unseen = home.session("b");
    unseen.user_says("Walk the otter");
    unseen.claude_says("Walked.");
    for (id, token) in [("a", &session.token), ("b", &unseen.token)] {
        home.wrapup(&["-C", elsewhere, "forget", "-y", id]).ok();
        assert!(home.store().join("forgotten").join(token).exists());
    }
    assert!(files_with(&home, "otter").is_empty());
}

#[test]
fn forgetting_todays_notes_does_not_doom_the_next_one() {
    let home = Sandbox::new();
    home.wrapup(&["note", "oops"]).ok();
    home.wrapup(&["forget", "-y", "2026-03-04-session-01"]).ok();
    assert!(home.logs().is_empty() && home.store().join("forgotten").exists());
    home.wrapup(&["note", "precious"]).ok();
    assert!(home.only_log().contains("precious") && !home.only_log().contains("oops"));
    assert_eq!(home.wrapup(&["stats", "--json"]).json()["sessions_opened"], 0);
}

#[test]
fn a_log_in_a_scopes_folder_is_searched_redacted_and_forgotten() {
    let home = Sandbox::new();
    let token = past_session(&home, "a", "Feed the otter ACME-7741", "a.rs", "Fed.");
    let log = home.logs().remove(0);
    let moved = home.write(home.home.join("work/session/2026-03-04-session-01.md"), read(&log));
    remove(&log);
    home.configure(
        "[redact]\npatterns = ['ACME-7741']\n[recover.scope_folders]\nwork = '~/work'\n",
    );
    assert!(home.wrapup(&["search", "otter"]).ok().contains(&token));
    home.wrapup(&["redact"]).ok();
    assert!(files_with(&home, "ACME-7741").iter().all(|path| path.ends_with("config.toml")));
    home.wrapup(&["forget", "-y", "2026-03-04-session-01"]).ok();
    assert!(!moved.exists() && home.store().join("forgotten").join(token).exists());
}

#[test]
fn a_log_that_cannot_be_read_is_named_as_out_of_reach() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Fix the rounding", "a.rs", "Done.");
    session.exit();
    let copy = home.write(home.store().join("session/my copy.md"), session.log());
    let file = std::fs::File::options().write(true).open(&copy).unwrap();
    file.set_len(wrapup::base::files::MAX_DOCUMENT_BYTES + 1).unwrap();

    let said = home.wrapup(&["forget", "--yes", &session.token]).ok();

    let (_, out_of_reach) = said.split_once("cannot reach").unwrap();
    assert!(out_of_reach.contains("my copy.md") && out_of_reach.contains("limit"), "{said}");
    assert!(home.logs().is_empty() && copy.exists());
}
