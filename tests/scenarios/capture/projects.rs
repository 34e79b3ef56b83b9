//! What one project is, and where its store lies.

use std::path::Path;

use crate::support::{Sandbox, read, remove};

fn work_in(home: &Sandbox, id: &str, folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    let mut session = home.session_in(id, folder.to_owned());
    session.start_hook("startup");
    session.work(&format!("Work of {id}"), "a.rs", "Done.");
    session.exit();
}

fn listed_in(home: &Sandbox, folder: &Path) -> usize {
    home.wrapup(&["-C", folder.to_str().unwrap(), "list", "--json"])
        .json()
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn folders_with_like_names_are_separate_projects() {
    let home = Sandbox::new();
    let folders =
        ["a/b-c", "a/b/c", "x/app", "y/app", "日本", "中国"].map(|name| home.home.join(name));
    folders.iter().enumerate().for_each(|(at, folder)| work_in(&home, &format!("s{at}"), folder));
    folders.iter().for_each(|folder| assert_eq!(listed_in(&home, folder), 1));
    let below = home.write(folders[0].join("src/a.rs"), "");
    assert_eq!(listed_in(&home, below.parent().unwrap()), 1);
}

#[test]
fn subfolders_and_worktrees_are_one_project_and_the_log_outlives_the_worktree() {
    let home = Sandbox::new();
    home.git_init();
    let worktree = home.home.join("side");
    home.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    work_in(&home, "sub", &home.project.join("src"));
    work_in(&home, "side", &worktree);
    home.git(&["worktree", "remove", worktree.to_str().unwrap()]);
    assert_eq!(listed_in(&home, &home.project), 2);
    let shown = home.wrapup(&["show", "side"]).ok();
    assert!(shown.contains("worktree `") && shown.contains("Changed `a.rs`"), "{shown}");
}

#[test]
fn a_move_a_second_clone_and_a_new_remote_strand_nothing() {
    let home = Sandbox::new();
    home.git_init();
    work_in(&home, "before-any-remote", &home.project);
    home.git(&["remote", "add", "origin", "git@example.com:ana/tides.git"]);
    work_in(&home, "with-a-remote", &home.project);
    home.git(&["remote", "set-url", "origin", "https://ana:secret@example.com/club/tides"]);
    work_in(&home, "with-a-new-remote", &home.project);

    let clone = home.home.join("clone");
    home.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
    home.git(&[
        "-C",
        clone.to_str().unwrap(),
        "remote",
        "set-url",
        "origin",
        "ssh://git@example.com/club/tides",
    ]);
    assert_eq!(listed_in(&home, &clone), 3);
    assert!(!read(&home.store().join("project.json")).contains("secret"));
}

#[test]
fn a_session_stays_with_the_project_in_which_it_began() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Here", "Yes.");
    session.cwd = home.home.join("tmp");
    session.chat("Elsewhere", "Yes.");
    remove(&home.wrapup_home.join("state"));
    session.exit();
    assert_eq!((listed_in(&home, &home.project), listed_in(&home, &session.cwd)), (1, 0));
}

#[test]
fn a_proposed_folder_is_offered_once_and_only_init_accepts_it() {
    let home = Sandbox::new();
    home.write(".wrapup.toml", "\u{FEFF}[Folders]\r\nlogs = 'docs/log'\r\n");
    let taken =
        home.write("docs/log/session/2026/03/2026-03-04-session-01.md", "# Somebody's log\n");
    let mut running = home.start_session("running");
    assert!(running.banner().contains("proposes docs/log for its logs → wrapup init"));
    assert_eq!(home.start_session("second").banner(), "");
    work_in(&home, "ended", &home.project);
    running.chat("Before init", "Yes.");
    assert!(home.checkpoints()[0].starts_with(&home.wrapup_home));

    assert_eq!(home.wrapup(&["init", "--json"]).json()["moved"], 2);
    running.chat("After init", "Yes.");
    running.exit();
    assert_eq!(read(&taken), "# Somebody's log\n");
    assert!(home.logs().len() == 3 && home.logs().iter().all(|log| log.starts_with(&home.project)));
    assert!(read(&home.logs()[1]).contains("(Session 2)"));
    assert_eq!(running.log().matches("\n### ").count(), 2);
    assert_eq!(home.wrapup(&["init", "--json"]).json()["moved"], 0);
}

#[test]
fn a_second_init_leaves_the_projects_own_files_where_they_are() {
    let home = Sandbox::new();
    let source = home.write("session/mod.rs", "");
    home.wrapup(&["init", "--logs", "."]).ok();
    work_in(&home, "a", &home.project);
    assert_eq!(home.wrapup(&["init", "--logs", "logs", "--json"]).json()["moved"], 1);
    assert!(source.exists());
}

#[test]
fn init_needs_a_vault_or_a_folder_inside_the_project() {
    let home = Sandbox::new();
    assert!(home.wrapup(&["init"]).fails(2).contains("--logs DIR"));
    home.write(".wrapup.toml", "[folders]\nlogs = '../outside'\n");
    assert!(home.wrapup(&["init"]).fails(2).contains("must be a folder inside the project"));
    assert!(!home.home.join("outside").exists());
}

#[test]
#[cfg(unix)]
fn links_are_one_project_and_a_cloned_link_leads_nothing_out() {
    use std::os::unix::fs::symlink;
    let home = Sandbox::new();
    let (outside, real_home) = (home.home.join("outside"), home.home.join("real-home"));
    [&outside, &real_home].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    symlink(&real_home, &home.wrapup_home).unwrap();
    symlink(&home.project, home.home.join("link")).unwrap();
    work_in(&home, "linked", &home.home.join("link"));
    assert_eq!(listed_in(&home, &home.project), 1);

    home.write("onebrain.yml", "folders:\n  logs: logs\n");
    symlink(&outside, home.project.join("logs")).unwrap();
    assert!(home.wrapup(&["init"]).fails(1).contains("a link leads from it out of the project"));
    remove(&home.project.join("logs"));
    home.wrapup(&["init"]).ok();
    symlink(&outside, home.project.join("logs/checkpoint")).unwrap();
    home.start_session("after-a-pull").chat("Hello", "Hello.");
    assert_eq!((home.checkpoints().len(), std::fs::read_dir(&outside).unwrap().count()), (1, 0));
}
