//! Links that the user made are followed. Those that came with a clone lead nothing in or out.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{assert_each_once, turn};
use crate::support::{Sandbox, files_under, read};

const PRIVATE: &str = "# Mine\n\nThe door code is ACME-4711.\n\n- [ ] Change it\n";

fn link(target: &Path, at: &Path) {
    std::fs::create_dir_all(at.parent().unwrap()).unwrap();
    symlink(target, at).unwrap();
}

fn move_behind_a_link(path: &Path, to: &Path) {
    std::fs::rename(path, to).unwrap();
    link(to, path);
}

#[test]
fn a_store_behind_a_link_works_and_catches_up_after_the_link_has_dangled() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    let (store, [disk, unplugged]) = (home.store(), ["disk", "away"].map(|it| home.home.join(it)));
    move_behind_a_link(&store, &disk);
    session.work("Two", "a.rs", "Done.");
    std::fs::rename(&disk, &unplugged).unwrap();
    session.work("Three", "a.rs", "Done.");
    session.exit();
    std::fs::rename(&unplugged, &disk).unwrap();

    assert!(home.start_session("next").context().contains("Three"));
    assert_each_once(&home, &["One", "Two", "Three"].map(turn), "a linked store");
    assert!(store.is_symlink() && home.logs()[0].starts_with(&disk));
}

#[test]
fn a_link_that_can_never_be_followed_is_not_waited_for() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    session.exit();
    let folder = home.store().join("session");
    for at in [folder.join("old"), folder.join("old.md"), home.project.join(".wrapup.toml")] {
        link(&at, &at);
    }
    link(&home.logs()[0].join("below"), &folder.join("through-a-file.md"));
    session.user_says("Two");
    session.claude_edits("b.rs");
    home.pass_minutes(200);
    home.wrapup(&["sweep"]).ok();
    let log = read(&folder.join("2026/03/2026-03-04-session-01.md"));
    assert!(log.contains(&turn("One")) && log.contains(&turn("Two")), "{log}");
}

#[test]
fn a_sweep_does_not_go_on_without_the_users_config() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    session.user_says("Perhaps excluded");
    session.claude_edits("a.rs");
    home.pass_minutes(200);
    let config = home.wrapup_home.join("config.toml");
    link(&config, &config);
    assert!(home.wrapup(&["sweep"]).fails(1).contains("config.toml") && home.logs().is_empty());
}

#[test]
fn a_log_behind_a_link_is_continued_where_it_is() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    session.exit();
    let (log, moved) = (home.logs().remove(0), home.home.join("moved.md"));
    move_behind_a_link(&log, &moved);
    session.resume();
    session.work("Two", "a.rs", "Done.");
    session.exit();
    assert!(log.is_symlink() && read(&moved).contains(&turn("Two")) && home.logs().len() == 1);
}

/// A clone whose `logs` the user has adopted, and a file outside it.
fn adopted_clone() -> (Sandbox, PathBuf) {
    let home = Sandbox::new();
    home.git_init();
    home.configure("[redact]\npatterns = ['ACME-[0-9]+']");
    home.wrapup(&["init", "--logs", "logs"]).ok();
    let private = home.write(home.home.join("outside/mine.md"), PRIVATE);
    home.age_file(&private, 100);
    (home, private)
}

/// A session and the commands that write unasked where, after which `private` is alone and whole.
#[track_caller]
fn assert_nothing_crosses(home: &Sandbox, private: &Path, situation: &str) {
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    session.wrapup(&["pause", "gate"], "").ok();
    session.wrapup(&["save"], "").ok();
    session.exit();
    assert!(session.log().contains(&turn("One")) && !session.context().contains("door code"));
    for command in [&["sweep"][..], &["recap", "--mark"], &["redact"]] {
        assert!(matches!(home.wrapup(command).code, 0..=2), "{situation}");
    }
    assert_eq!(files_under(private.parent().unwrap()), [private], "{situation}");
    assert_eq!(read(private), PRIVATE, "{situation}");
    for file in files_under(&home.home).iter().filter(|it| *it != private && !it.is_symlink()) {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        assert!(!text.contains("door code"), "{situation}: {file:?}");
    }
}

#[test]
fn a_cloned_link_to_a_folder_outside_gets_nothing() {
    for folder in ["session", "session/2026", "session/2026/03", "session/old", "pause"] {
        let (home, private) = adopted_clone();
        link(private.parent().unwrap(), &home.project.join("logs").join(folder));
        assert_nothing_crosses(&home, &private, folder);
    }
}

#[test]
fn a_cloned_link_to_a_file_outside_gets_it_neither_copied_nor_changed() {
    for file in [
        "checkpoint/2026-03-01-0123456789abcdef-checkpoint-01.md",
        "session/2026/03/2026-03-04-session-01.md",
        "labelled/label.md",
    ] {
        let (home, private) = adopted_clone();
        link(&private, &home.project.join("logs").join(file));
        assert_nothing_crosses(&home, &private, file);
    }
}

#[test]
fn a_cloned_config_names_no_folder_outside() {
    for (file, text) in [
        (".wrapup.toml", "[folders]\nlogs = '../outside'\nprojects = '~/outside'"),
        (".wrapup.toml", "[recover]\nscope_folders = { general = '~/outside' }"),
        ("onebrain.yml", "folders:\n  logs: ../outside\n  projects: ../outside"),
    ] {
        let home = Sandbox::new();
        let private = home.write(home.home.join("outside/mine.md"), PRIVATE);
        home.write(file, text);
        assert!(home.start_session("first").banner().contains("wrapup: config: "), "{text}");
        home.wrapup(&["init"]);
        assert_nothing_crosses(&home, &private, text);
    }
}
