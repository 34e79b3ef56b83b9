//! Which checkouts share a history, and how the user corrects that.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{CommandOutput, Sandbox, files_under, read, remove};

const STARTER: &str = "https://example.com/org/starter.git";
const ACME: &str = "https://example.com/acme/portal.git";
const GLOBEX: &str = "https://example.com/globex/shop.git";

fn git(home: &Sandbox, folder: &Path, args: &[&str]) {
    home.git(&[&["-C", folder.to_str().unwrap()], args].concat());
}

fn wrapup(home: &Sandbox, folder: &Path, args: &[&str]) -> CommandOutput {
    home.wrapup(&[&["-C", folder.to_str().unwrap()], args].concat())
}

/// A repository whose first commit says `subject`.
fn repository(home: &Sandbox, name: &str, subject: &str, origin: Option<&str>) -> PathBuf {
    let folder = home.home.join(name);
    std::fs::create_dir_all(&folder).unwrap();
    git(home, &folder, &["init", "-qb", "main"]);
    git(home, &folder, &["commit", "-q", "--allow-empty", "-m", subject]);
    origin.iter().for_each(|url| git(home, &folder, &["remote", "add", "origin", url]));
    folder
}

fn set_origin(home: &Sandbox, folder: &Path, url: &str) {
    git(home, folder, &["remote", "set-url", "origin", url]);
}

/// Plays a session, and gives its banner's lines about projects.
fn work(home: &Sandbox, folder: &Path, id: &str) -> String {
    std::fs::create_dir_all(folder).unwrap();
    let mut session = home.session_in(id, folder.to_owned());
    session.start_hook("startup");
    let lines = session.banner().lines().filter(|line| line.contains("wrapup project"));
    let banner = home.masked(&lines.collect::<String>());
    session.work(&format!("Work of {id}"), "a.rs", "Done.");
    session.exit();
    banner
}

fn sessions(home: &Sandbox, folder: &Path) -> Vec<String> {
    let listed = wrapup(home, folder, &["list", "--json"]).json();
    let id = |session: &Value| session["session_id"].as_str().unwrap().to_owned();
    let mut ids: Vec<_> = listed.as_array().unwrap().iter().map(id).collect();
    ids.sort();
    ids
}

fn id_of(home: &Sandbox, folder: &Path) -> String {
    wrapup(home, folder, &["project", "--json"]).json()["id"].as_str().unwrap().to_owned()
}

#[test]
fn clones_of_a_starter_part_when_their_origins_do_and_take_their_own_records() {
    let home = Sandbox::new();
    let [acme, globex] = ["acme", "globex"].map(|it| repository(&home, it, it, Some(STARTER)));
    work(&home, &acme, "a1");
    work(&home, &globex, "g1");
    for (folder, id, text) in [(&acme, "a1", "Discount."), (&globex, "g1", "Basket.")] {
        let save = ["-C", folder.to_str().unwrap(), "checkpoint", "save", "price-list"];
        home.wrapup_with_input(&[&save[..], &["--session", id, "--body", "-"]].concat(), text).ok();
    }
    let mut running = home.session_in("a2", acme.clone());
    running.start_hook("startup");
    running.chat("Before the new origin", "Yes.");
    assert_eq!(sessions(&home, &globex), ["a1", "a2", "g1"]);

    set_origin(&home, &acme, ACME);
    assert!(work(&home, &globex, "g2").contains("left project starter-"));
    running.chat("After it", "Yes.");
    running.exit();
    set_origin(&home, &globex, GLOBEX);

    assert_eq!(sessions(&home, &acme), ["a1", "a2"]);
    assert_eq!(sessions(&home, &globex), ["g1", "g2"]);
    assert_eq!(running.log().matches("\n### ").count(), 2);
    for (folder, own, other) in [(&acme, "Discount", "Basket"), (&globex, "Basket", "Discount")] {
        let shown = wrapup(&home, folder, &["checkpoint", "show", "price-list"]).ok();
        assert!(shown.contains(own) && !shown.contains(other), "{shown}");
    }
    assert!(sessions(&home, &repository(&home, "third", "third", Some(STARTER))).is_empty());
}

#[test]
fn two_clones_are_together_again_once_both_have_the_renamed_remote() {
    let home = Sandbox::new();
    let [one, two] = ["one", "two"].map(|name| repository(&home, name, name, Some(STARTER)));
    work(&home, &one, "s1");
    work(&home, &two, "s2");
    set_origin(&home, &one, ACME);
    work(&home, &one, "s3");
    set_origin(&home, &two, ACME);
    git(&home, &two, &["remote", "rename", "origin", "github"]);
    for clone in [&two, &one] {
        assert_eq!(sessions(&home, clone), ["s1", "s2", "s3"]);
    }
}

#[test]
fn clones_that_keep_their_starter_under_another_name_stay_apart() {
    let home = Sandbox::new();
    let clones = ["one", "two"].map(|name| {
        let clone = repository(&home, name, name, Some(STARTER));
        git(&home, &clone, &["remote", "rename", "origin", "starter"]);
        work(&home, &clone, name);
        clone
    });
    assert_eq!(clones.map(|clone| sessions(&home, &clone)), [["one"], ["two"]]);
}

#[test]
fn repositories_mounted_in_turn_stay_apart_and_the_user_hears_of_it_once() {
    for origins in [[Some(ACME), Some(GLOBEX)], [None, None]] {
        let home = Sandbox::new();
        let mount = repository(&home, "workspace", "Payroll", origins[0]);
        work(&home, &mount, "payroll");
        let parked = home.home.join("parked");
        std::fs::rename(&mount, &parked).unwrap();
        repository(&home, "workspace", "Game", origins[1]);

        assert!(work(&home, &mount, "game").contains("kept apart, though it was at this path"));
        assert_eq!(work(&home, &mount, "game-again"), "");
        // The other's transcript names this folder too.
        files_under(&home.claude_dir).iter().for_each(|path| home.age_file(path, 600));
        wrapup(&home, &mount, &["sweep"]).ok();
        assert_eq!(sessions(&home, &mount), ["game", "game-again"]);
        assert_eq!(sessions(&home, &parked), ["payroll"]);
    }
}

#[test]
fn a_repository_without_a_remote_is_found_after_a_move_a_clone_and_a_new_remote() {
    let home = Sandbox::new();
    let (old, new) = (repository(&home, "old", "Start", None), home.home.join("new"));
    work(&home, &old, "s1");
    std::fs::rename(&old, &new).unwrap();
    assert_eq!(work(&home, &new, "s2"), "");
    git(&home, &home.home, &["clone", "-q", "new", "clone"]);
    work(&home, &home.home.join("clone"), "s3");
    git(&home, &new, &["remote", "add", "origin", ACME]);
    assert_eq!(sessions(&home, &new), ["s1", "s2", "s3"]);
}

#[test]
fn a_repository_of_dotfiles_claims_only_the_home_folder_itself() {
    let home = Sandbox::new();
    git(&home, &home.home, &["init", "-q"]);
    let folders = [home.home.join("taxes"), home.home.join("game"), home.home.clone()];
    folders.iter().enumerate().for_each(|(at, it)| drop(work(&home, it, &at.to_string())));
    for (at, folder) in folders.iter().enumerate() {
        assert_eq!(sessions(&home, folder), [at.to_string()]);
    }
}

#[test]
fn a_rename_under_a_running_session_keeps_its_turns_in_the_adopted_store() {
    for knows_new_folder in [true, false] {
        let home = Sandbox::new();
        let (old, new) = (repository(&home, "old", "Start", None), home.home.join("new"));
        wrapup(&home, &old, &["init", "--logs", "docs/sessions"]).ok();
        let mut session = home.session_in("s1", old.clone());
        session.start_hook("startup");
        session.chat("Before", "Yes.");
        std::fs::rename(&old, &new).unwrap();
        if knows_new_folder {
            session.cwd = new.clone();
        }
        session.user_says("After");
        session.claude_says("Yes.");
        let mut end = home.command("wrapup-session-end");
        CommandOutput::of(&mut end, session.payload("SessionEnd", json!({}))).ok();
        session.kill();

        home.session_in("s2", new.clone()).start_hook("startup");
        assert!(home.logs().iter().all(|log| log.starts_with(&new)), "{:?}", home.logs());
        assert_eq!(wrapup(&home, &new, &["show", "s1"]).ok().matches("\n### ").count(), 2);
    }
}

#[test]
fn what_the_user_joins_or_parts_stays_so() {
    let home = Sandbox::new();
    let [one, two] = ["one", "two"].map(|name| repository(&home, name, name, Some(ACME)));
    let other = repository(&home, "other", "other", Some(GLOBEX));
    for (folder, id) in [(&one, "s1"), (&two, "s2"), (&other, "s3")] {
        work(&home, folder, id);
    }

    assert_eq!(wrapup(&home, &two, &["project", "part", "--json"]).json()["sessions"], 1);
    assert!(wrapup(&home, &two, &["project", "part"]).ok().contains("already"));
    assert_eq!(work(&home, &two, "s4"), "");
    assert_eq!((sessions(&home, &one), sessions(&home, &two).len()), (vec!["s1".into()], 2));

    wrapup(&home, &one, &["project", "join", other.to_str().unwrap()]).ok();
    set_origin(&home, &other, STARTER);
    work(&home, &other, "s5");
    assert_eq!(sessions(&home, &one), ["s1", "s3", "s5"]);
    assert!(wrapup(&home, &one, &["project", "join", "../other"]).ok().contains("already"));

    wrapup(&home, &two, &["project", "join", &id_of(&home, &one), "--only", "s3"]).ok();
    assert_eq!(sessions(&home, &two), ["s2", "s3", "s4"]);
    assert!(wrapup(&home, &one, &["project", "join", "typo"]).fails(2).contains("neither"));
    assert_eq!(home.logs().len(), 5);
}

#[test]
fn a_store_that_the_first_release_mixed_opens_and_can_be_parted() {
    let home = Sandbox::new();
    let [acme, globex] = ["acme", "globex"].map(|it| repository(&home, it, it, Some(STARTER)));
    work(&home, &acme, "a1");
    work(&home, &globex, "g1");
    let record = record_of(&home, &acme);
    let origins =
        ["org/starter", "acme/portal", "globex/shop"].map(|it| format!("example.com/{it}"));
    home.write(
        &record,
        json!({"format": 1, "paths": [acme, globex], "origins": origins}).to_string(),
    );
    remove(&home.wrapup_home.join("state"));
    set_origin(&home, &acme, ACME);
    set_origin(&home, &globex, GLOBEX);

    assert_eq!(sessions(&home, &acme), ["a1", "g1"]);
    assert!(wrapup(&home, &acme, &["doctor"]).stdout.contains("`wrapup project part`"));
    assert!(wrapup(&home, &acme, &["init", "--logs", "logs"]).fails(1).contains("project part"));
    wrapup(&home, &globex, &["project", "part"]).ok();

    assert_eq!([sessions(&home, &acme), sessions(&home, &globex)], [["a1"], ["g1"]]);
    assert_eq!(wrapup(&home, &acme, &["project", "--json"]).json()["mixed"], false);
    assert!(read(&record).contains("\"checkouts\""));
}

/// Copies a folder as `cp -r` does.
fn copy(from: &Path, to: &Path) {
    for file in files_under(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(file, copy).unwrap();
    }
}

fn record_of(home: &Sandbox, folder: &Path) -> PathBuf {
    home.wrapup_home.join("stores").join(id_of(home, folder)).join("project.json")
}

#[test]
fn a_new_folder_at_an_old_path_is_another_project_until_the_user_joins_them() {
    for is_repository in [false, true] {
        let home = Sandbox::new();
        let (starter, app) = (repository(&home, "starter", "Start", None), home.home.join("app"));
        let make = || is_repository.then(|| copy(&starter, &app));
        make();
        work(&home, &app, "payroll");
        let old = id_of(&home, &app);
        remove(&app);
        make();

        let banner = work(&home, &app, "game");
        assert!(banner.contains("kept apart, though it was at this path"), "{is_repository}");
        assert_eq!(work(&home, &app, "game-again"), "");
        assert!(!wrapup(&home, &app, &["brief"]).ok().contains("payroll"));
        files_under(&home.claude_dir).iter().for_each(|path| home.age_file(path, 600));
        wrapup(&home, &app, &["sweep"]).ok();
        assert_eq!(sessions(&home, &app), ["game", "game-again"]);

        wrapup(&home, &app, &["project", "join", &old]).ok();
        assert_eq!(sessions(&home, &app), ["game", "game-again", "payroll"]);
    }
}

#[test]
fn a_copy_of_a_starter_does_not_inherit_from_one_that_was_deleted() {
    let home = Sandbox::new();
    let starter = repository(&home, "starter", "Start", None);
    let [acme, globex] = ["acme", "globex"].map(|name| home.home.join(name));
    copy(&starter, &acme);
    work(&home, &acme, "a1");
    remove(&acme);
    copy(&starter, &globex);
    assert!(work(&home, &globex, "g1").contains("one is a copy of the other"));
    assert_eq!(sessions(&home, &globex), ["g1"]);
}

#[test]
fn a_plain_folder_keeps_its_history_without_a_birth_time_and_after_git_init() {
    let home = Sandbox::new();
    let app = home.home.join("app");
    work(&home, &app, "s1");
    let path = record_of(&home, &app);
    let mut unborn: Value = serde_json::from_str(&read(&path)).unwrap();
    unborn["checkouts"][0]["fingerprint"]["folder"] = Value::Null;
    let first_release = json!({"format": 1, "paths": [app], "origins": []});
    for (record, id) in [(unborn, "s2"), (first_release, "s3")] {
        home.write(&path, record.to_string());
        assert_eq!(work(&home, &app, id), "");
    }
    git(&home, &app, &["init", "-q"]);
    assert_eq!(work(&home, &app, "s4"), "");
    assert_eq!(sessions(&home, &app), ["s1", "s2", "s3", "s4"]);
}

#[test]
fn a_restored_folder_is_told_of_the_logs_in_it_and_a_join_takes_them_up() {
    let home = Sandbox::new();
    let (app, backup) = (home.home.join("app"), home.home.join("backup"));
    work(&home, &app, "s1");
    wrapup(&home, &app, &["init", "--logs", "logs"]).ok();
    let old = id_of(&home, &app);
    copy(&app, &backup);
    remove(&app);
    copy(&backup, &app);

    assert!(work(&home, &app, "s2").contains("kept apart, though it was at this path"));
    wrapup(&home, &app, &["project", "join", &old]).ok();
    assert_eq!(sessions(&home, &app), ["s1", "s2"]);
    assert_eq!(files_under(&app.join("logs/session")).len(), 2);
}
