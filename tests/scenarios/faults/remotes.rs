//! The commands that push: after a fault and a second run, both ends hold what they would have.

use std::cell::OnceCell;
use std::path::Path;

use wrapup::base::files::name_of;

use super::commands::{with_a_log, with_a_transcript};
use super::strace::{at_every_call_in, snapshot};
use crate::recovery::{bare_remote, script};
use crate::support::{CommandOutput, Sandbox, files_under, read, remove};

/// A machine whose next sync merges a log, takes one deletion, sends another, and keeps a snapshot
/// that neither side has touched. Returns its store too.
fn machine_with_news() -> (Sandbox, std::path::PathBuf) {
    let (home, other) = (Sandbox::new(), Sandbox::new());
    let remote = bare_remote(&home);
    with_a_log(&home);
    let store = home.store();
    for slug in ["kept", "closed-here", "closed-there"] {
        home.write(store.join(format!("pause/2026-03-04-{slug}-pause-01.md")), slug);
    }
    for machine in [&home, &other] {
        machine.wrapup(&["sync", "--remote", &remote]).ok();
    }
    let close = |machine: &Sandbox, slug: &str| {
        let mut files = files_under(&machine.wrapup_home).into_iter();
        remove(&files.find(|path| name_of(path).contains(slug)).unwrap());
    };
    close(&home, "closed-here");
    close(&other, "closed-there");
    home.write(&home.logs()[0], home.only_log() + "\nAdded here.\n");
    other.write(&other.logs()[0], other.only_log().replace("# Session Summary", "# Retitled"));
    other.wrapup(&["sync"]).ok();
    (home, store)
}

/// The store's documents, and the remote's files with their ids.
fn both_ends(home: &Sandbox, store: &Path) -> (Vec<(String, String)>, String) {
    let mut documents = files_under(store);
    documents.retain(|path| name_of(path).ends_with(".md"));
    let documents = documents.iter().map(|path| (name_of(path), read(path))).collect();
    (documents, home.git(&["-C", "../remote.git", "ls-tree", "-r", "main"]))
}

/// Returns the check that a second sync ends as a single one does.
fn sync_check(home: &Sandbox, store: &Path) -> impl Fn(&str) {
    let expected = OnceCell::new();
    move |situation| {
        let again = home.wrapup(&["sync"]);
        assert_eq!(again.code, 0, "{situation}: {again:?}");
        let after = both_ends(home, store);
        assert_eq!(expected.get_or_init(|| after.clone()), &after, "{situation}");
        assert_eq!((after.0.len(), after.1.lines().count()), (2, 3), "{after:?}");
        assert!(["Retitled", "Added here."].iter().all(|edit| home.only_log().contains(edit)));
    }
}

#[test]
#[ignore = "needs strace"]
fn sync() {
    let (home, store) = machine_with_news();
    let check = sync_check(&home, &store);
    at_every_call_in(&home, "sync", |home, trial| {
        trial.run(home, home.command("wrapup").arg("sync"), "");
        check(&trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn sync_with_each_git_killed_at_its_start_or_while_it_holds_a_lock() {
    let (home, store) = machine_with_news();
    let check = sync_check(&home, &store);
    let shims = home.write("../shims/runs", "0").with_file_name("");
    script(
        shims.join("git"),
        r#"PATH=~/bin; runs=$(($(cat ~/shims/runs) + 1)); echo $runs > ~/shims/runs
[ $runs = "$VICTIM" ] || exec git "$@"
exec strace -o /dev/null --inject="$CALLS":signal=KILL git "$@""#,
    );
    let restore = snapshot(&home);
    let sync = |victim: u32, calls: &str| {
        restore();
        let mut sync = home.command("wrapup");
        sync.arg("sync").env("PATH", &shims).env("VICTIM", victim.to_string()).env("CALLS", calls);
        let ran = CommandOutput::of(&mut sync, "");
        assert!(matches!(ran.code, 0 | 1), "{ran:?}");
        check(&format!("git {victim} killed at {calls}"));
    };
    sync(0, "");
    let runs: u32 = read(&shims.join("runs")).trim().parse().unwrap();
    assert!(runs > 10, "{runs}");
    for victim in 1..=runs {
        ["%file", "/^rename"].iter().for_each(|calls| sync(victim, calls));
    }
    println!("sync: {runs} runs of git, {} kills", runs * 2);
}

#[test]
#[ignore = "needs strace"]
fn sweep_that_pushes() {
    let home = Sandbox::new();
    home.git_init();
    home.git(&["remote", "add", "origin", &bare_remote(&home)]);
    home.git(&["push", "-qu", "origin", "main"]);
    home.wrapup(&["init", "--logs", "logs"]).ok();
    home.configure("[sweep]\ncommit = true");
    with_a_transcript(&home);
    at_every_call_in(&home, "sweep, pushing", |home, trial| {
        trial.run(home, home.command("wrapup").arg("sweep"), "");
        let again = home.wrapup(&["sweep"]);
        let pushed = home.git(&["-C", "../remote.git", "ls-tree", "-r", "--name-only", "main"]);
        assert_eq!(
            // If the branch cannot be read, the name is the one that is safe on any branch.
            pushed.replace("-01-ca978112.md", "-01.md"),
            "README.md\nlogs/session/2026/03/2026-03-04-session-01.md",
            "{}: {again:?}",
            trial.name
        );
        assert_eq!(home.git(&["status", "--porcelain", "-uno"]), "", "{}", trial.name);
    });
}
