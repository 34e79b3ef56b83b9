//! A store inside a repository touches only its own files, and never gets in git's way.

use wrapup::base::files::name_of;

use crate::support::{Sandbox, read};

fn repository(logs: &str) -> Sandbox {
    let home = Sandbox::new();
    home.git_init();
    home.wrapup(&["init", "--logs", logs]).ok();
    home
}

fn commit_all(home: &Sandbox) {
    home.git(&["add", "-A"]);
    home.git(&["commit", "-qm", "Work", "--allow-empty"]);
}

fn work(home: &Sandbox, id: &str) {
    let mut session = home.start_session(id);
    session.work(&format!("Work of {id}"), "a.rs", "Done.");
    session.exit();
}

#[test]
fn a_commit_in_mid_session_does_not_keep_git_from_switching_branches() {
    let home = repository("docs/sessions");
    home.git(&["clean", "-qfdx"]);
    home.git(&["checkout", "-qb", "feature"]);
    let mut session = home.start_session("a");
    session.work("First", "a.rs", "Done.");
    session.wrapup(&["save"], "").ok();
    session.work("Second", "a.rs", "Done.");
    commit_all(&home);
    session.work("Third", "a.rs", "Done.");
    assert_eq!(home.git(&["status", "--porcelain"]), "");
    session.exit();

    home.git(&["checkout", "-q", "main"]);
    home.git(&["checkout", "-q", "feature"]);
    let shown = home.wrapup(&["show", "a"]).ok();
    assert!(["First", "Second", "Third"].iter().all(|turn| shown.contains(turn)), "{shown}");
}

#[test]
fn logs_of_one_day_on_three_branches_merge_even_from_other_machines() {
    let home = repository("docs/sessions");
    for branch in ["one", "two", "main"] {
        home.git(&["checkout", "-qB", branch, "main"]);
        work(&home, branch);
        commit_all(&home);
        crate::support::remove(&home.wrapup_home.join("state"));
    }
    home.git(&["merge", "-q", "--no-edit", "one", "two"]);
    assert_eq!(home.wrapup(&["list", "--json"]).json().as_array().unwrap().len(), 3);
    assert!(home.logs().iter().any(|log| name_of(log) == "2026-03-04-session-01.md"));
}

#[test]
fn a_stashed_log_keeps_its_number() {
    let home = repository("docs/sessions");
    work(&home, "stashed");
    home.git(&["stash", "-qu"]);
    work(&home, "meanwhile");
    home.git(&["stash", "pop", "-q"]);
    assert_eq!(home.logs().len(), 2);
}

#[test]
fn the_projects_own_pages_are_not_listed_redacted_or_moved() {
    let home = repository("docs");
    let text = "---\nsession: 3\n---\n# Cookies\n\npassword = Zq7pLm2vX9wRt4\n";
    let pages =
        ["session/cookies.md", "pause/a.md", "labelled/b.md", "checkpoint/c.md", "forgotten/D"];
    let pages = pages.map(|page| home.write(format!("docs/{page}"), text));
    work(&home, "a");
    let renamed = home.project.join("docs/session/login work.md");
    std::fs::rename(&home.logs()[0], &renamed).unwrap();

    assert_eq!(home.wrapup(&["list", "--json"]).json().as_array().unwrap().len(), 1);
    assert!(!home.wrapup(&["search", "cookies"]).stdout.contains("cookies.md"));
    home.wrapup(&["redact"]).ok();
    home.wrapup(&["recap", "--mark"]).ok();
    assert_eq!(home.wrapup(&["init", "--logs", "logs", "--json"]).json()["moved"], 1);
    pages.iter().for_each(|page| assert_eq!(read(page), text));
}
