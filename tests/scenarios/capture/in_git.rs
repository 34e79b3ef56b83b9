//! A store inside a repository touches only its own files, and never gets in git's way.

use wrapup::base::files::name_of;

use crate::support::{Sandbox, files_under, read};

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
    for branch in ["one", "two"] {
        home.git(&["merge", "-q", "--no-edit", branch]);
    }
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

fn standing(home: &Sandbox) -> Vec<String> {
    let listed = home.wrapup(&["notes", "--json"]).json();
    let own = listed["notes"].as_array().unwrap().iter().filter(|note| note["own"] == true);
    own.map(|note| note["text"].as_str().unwrap().to_owned()).collect()
}

fn is_anywhere(home: &Sandbox, text: &str) -> bool {
    let files = [&home.wrapup_home, &home.project].into_iter().flat_map(|dir| files_under(dir));
    files.into_iter().any(|path| std::fs::read_to_string(path).is_ok_and(|it| it.contains(text)))
}

#[test]
fn a_note_outlives_the_checkpoint_that_git_removes() {
    for removal in [&["clean", "-qfdx"][..], &["stash", "-qa"]] {
        for next in ["turn", "exit", "crash"] {
            let home = repository("docs/sessions");
            let mut session = home.start_session("a");
            session.work("First", "a.rs", "Done.");
            home.pass_minutes(5);
            session.wrapup(&["note", "--kind", "remember", "Indent with tabs"], "").ok();
            session.wrapup(&["note", "--section", "action", "Tell the shop"], "").ok();
            home.git(removal);
            if next == "turn" {
                session.work("Second", "a.rs", "Done.");
                home.git(&["clean", "-qfdx"]);
            }
            if next == "crash" {
                session.kill();
            } else {
                session.exit();
            }
            assert!(home.start_session("b").context().contains("with tabs"), "{removal:?} {next}");
            let log = session.log();
            let times = ["with tabs", "[ ] Tell the shop"].map(|text| log.matches(text).count());
            assert!(times == [1, 1] && log.contains("First"), "{log}");
            assert!(log.contains("started: 2026-03-04T09:00"), "{log}");
        }
    }
}

#[test]
fn a_note_that_was_taken_out_does_not_come_back_with_its_checkpoint() {
    for how in ["edit", "retire", "redact", "forget", "private"] {
        let home = repository("docs/sessions");
        let mut session = home.start_session("a");
        session.work("First", "a.rs", "Done.");
        session.wrapup(&["note", "--kind", "remember", "Call it Kestrel"], "").ok();
        match how {
            "edit" => {
                let text = session.checkpoint_text();
                let kept: Vec<_> = text.lines().filter(|it| !it.contains("Kestrel")).collect();
                home.write(&home.checkpoints()[0], kept.join("\n"));
                session.stop_hook();
            }
            "squash and delete" => {
                home.git(&["merge", "-q", "--squash", "feature"]);
                commit_all(&home);
                crate::support::remove(&home.logs()[0]);
            }
            "retire" => drop(home.wrapup(&["notes", "retire", "kestrel"]).ok()),
            "redact" => {
                home.configure("redact.patterns = ['Kestr[e]l']");
                home.wrapup(&["redact"]).ok();
            }
            "forget" => drop(home.wrapup(&["forget", "--yes", "a"]).ok()),
            _ => {
                session.user_runs_command("private", "");
                session.stop_hook();
            }
        }
        assert_eq!(is_anywhere(&home, "Kestrel"), how == "retire", "{how}");
        home.git(&["clean", "-qfdx"]);
        session.exit();
        let expected = if how == "redact" { &["Call it [REDACTED]"][..] } else { &[] };
        let listed = home.wrapup(&["notes", "--json"]).json();
        let texts: Vec<_> =
            listed["notes"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
        assert_eq!(texts, expected, "{how}");
    }
}

/// On `main`, with a standing note whose log is committed on `feature`.
fn with_a_note_on_a_branch() -> Sandbox {
    let home = repository("docs/sessions");
    home.git(&["checkout", "-qb", "feature"]);
    let mut session = home.start_session("a");
    session.work("First", "a.rs", "Done.");
    session.wrapup(&["note", "--kind", "remember", "Call it Kestrel"], "").ok();
    session.exit();
    drop(session);
    commit_all(&home);
    home.git(&["checkout", "-q", "main"]);
    home
}

#[test]
fn a_standing_note_that_is_committed_on_one_branch_stands_on_the_others() {
    let home = with_a_note_on_a_branch();
    assert!(home.start_session("b").context().contains("Call it Kestrel"));
    assert_eq!(home.wrapup(&["notes", "--json"]).json()["notes"][0]["branch"], "feature");
    home.git(&["merge", "-q", "feature"]);
    assert_eq!(standing(&home), ["Call it Kestrel"]);
}

#[test]
fn a_standing_note_on_another_branch_ends_as_any_other() {
    for how in
        ["edit", "reword", "squash and edit", "squash and delete", "retire", "redact", "forget"]
    {
        let home = with_a_note_on_a_branch();
        let edit = |to: &str| {
            let log = home.logs().remove(0);
            let text = read(&log);
            let note = text.lines().find(|line| line.contains("Kestrel")).unwrap();
            let new = if to.is_empty() { String::new() } else { note.replace("Kestrel", to) };
            home.write(&log, text.replace(note, &new));
        };
        match how {
            "edit" | "reword" => {
                home.git(&["checkout", "-q", "feature"]);
                edit(if how == "edit" { "" } else { "Upload" });
                commit_all(&home);
                home.git(&["checkout", "-q", "main"]);
            }
            "squash and edit" => {
                home.git(&["merge", "-q", "--squash", "feature"]);
                edit("");
            }
            "retire" => drop(home.wrapup(&["notes", "retire", "kestrel"]).ok()),
            "redact" => home.configure("redact.patterns = ['Kestr[e]l']"),
            _ => {
                home.git(&["checkout", "-q", "feature"]);
                home.wrapup(&["forget", "--yes", "a"]).ok();
                home.git(&["checkout", "-qf", "main"]);
            }
        }
        assert!(standing(&home).is_empty(), "{how}");
        if how == "retire" {
            home.git(&["merge", "-q", "feature"]);
            assert!(standing(&home).is_empty());
        }
    }
}

#[test]
fn a_session_with_several_logs_is_one_row() {
    let home = repository("docs/sessions");
    let rows = |args: &[&str]| {
        let listed = home.wrapup(&[&["list", "--json"], args].concat()).json();
        let row = |it: &serde_json::Value| format!("{} {}", it["state"], it["turns"]);
        listed.as_array().unwrap().iter().map(row).collect::<Vec<_>>()
    };
    let mut session = home.start_session("a");
    for turns in 1..=3 {
        session.work(&format!("Turn {turns}"), "a.rs", "Done.");
        assert_eq!(rows(&[]), [format!("\"running\" {turns}")]);
        session.exit();
        for args in [&[][..], &["-n", "1"]] {
            assert_eq!(rows(args), [format!("\"auto-saved\" {turns}")]);
        }
        commit_all(&home);
        session.resume();
    }
    assert_eq!(home.logs().len(), 3);
    assert!(home.wrapup(&["digest"]).ok().contains("1 session"));
}

#[test]
fn two_machines_that_commit_logs_to_the_default_branch_on_one_day_can_pull() {
    let first = repository("docs/sessions");
    let second = Sandbox::new();
    let remote = first.home.join("remote.git").to_str().unwrap().to_owned();
    first.git(&["clone", "-q", "--bare", ".", &remote]);
    first.git(&["remote", "add", "origin", &remote]);
    second.git(&["clone", "-q", &remote, "."]);
    second.wrapup(&["init", "--logs", "docs/sessions"]).ok();
    for (home, id) in [(&first, "a"), (&second, "b")] {
        work(home, id);
        commit_all(home);
    }
    first.git(&["push", "-q", "origin", "main"]);
    second.git(&["pull", "-q", "--rebase"]);
    assert_eq!(second.wrapup(&["list", "--json"]).json().as_array().unwrap().len(), 2);
}
