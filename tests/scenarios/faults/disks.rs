//! File systems that are really full or read-only, in a mount namespace of the test's own.

use std::path::Path;
use std::process::Command;

use super::injected::{assert_all_kept, busy_session};
use crate::support::{CommandOutput, Sandbox, Session, remove};

const INSIDE: &str = "WRAPUP_TEST_HAS_OWN_MOUNTS";

/// Runs the calling test again where it may mount, and there gives it a small disk at `~/disk`.
fn with_a_disk(scenario: impl Fn(&Sandbox, &Path)) {
    if std::env::var_os(INSIDE).is_none() {
        let mut again = Command::new("unshare");
        again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap());
        again.args(["--ignored", "--exact", std::thread::current().name().unwrap()]);
        let said =
            CommandOutput::of(again.env(INSIDE, "1").stdout(std::process::Stdio::piped()), "").ok();
        return assert!(said.contains(" 1 passed"), "{said}");
    }
    let home = Sandbox::new();
    let disk = home.home.join("disk");
    std::fs::create_dir(&disk).unwrap();
    run("mount", &["-t", "tmpfs", "-o", "size=1m", "tmpfs"], &disk);
    scenario(&home, &disk);
    run("umount", &[], &disk);
}

fn run(program: &str, args: &[&str], disk: &Path) {
    assert!(Command::new(program).args(args).arg(disk).status().unwrap().success());
}

/// Every hook keeps its protocol, reading works, and a write fails with this advice.
fn end_on_a_bad_disk(home: &Sandbox, mut session: Session<'_>, advice: &str) {
    let (log, checkpoints) = (home.only_log(), session.checkpoint_text());
    session.stop_hook();
    // A session's command would take a read-only state folder for a sandbox.
    let said = home.wrapup(&["note", "From outside"]).fails(1);
    assert!(said.contains(advice), "{said}");
    session.exit();
    let next = home.start_session("meanwhile");
    assert!(next.context().contains(&next.token) && next.context().contains("Latest session"));
    assert!(home.wrapup(&["search", "One"]).ok().contains("One"));
    assert_eq!(home.only_log(), log);
    // A hint that shrinks may free a block for one more checkpoint.
    assert!(session.checkpoint_text().starts_with(&checkpoints));
}

#[test]
#[ignore = "needs unshare"]
fn a_full_disk_hurts_no_hook_and_loses_nothing() {
    with_a_disk(|home, disk| {
        std::os::unix::fs::symlink(disk, &home.wrapup_home).unwrap();
        let (session, filler) = (busy_session(home, true), disk.join("filler"));
        let refusal = std::fs::write(&filler, vec![1; 2 << 20]).unwrap_err();
        assert_eq!(refusal.kind(), std::io::ErrorKind::StorageFull);
        end_on_a_bad_disk(home, session, "free some disk space");
        remove(&filler);
        home.start_session("next");
        assert_all_kept(home, "a full disk");
    });
}

#[test]
#[ignore = "needs unshare"]
fn a_read_only_store_is_told_of_and_loses_nothing() {
    with_a_disk(|home, disk| {
        home.wrapup(&["init", "--logs", disk.to_str().unwrap()]).ok();
        let session = busy_session(home, true);
        run("mount", &["-o", "remount,ro"], disk);
        end_on_a_bad_disk(home, session, "make that file system writable");
        assert!(home.start_session("told").banner().contains("Read-only file system"));
        run("mount", &["-o", "remount,rw"], disk);
        home.start_session("next");
        assert_all_kept(home, "a read-only store");
    });
}

#[test]
#[ignore = "needs unshare"]
fn a_read_only_state_folder_as_well_loses_nothing() {
    with_a_disk(|home, disk| {
        std::os::unix::fs::symlink(disk, &home.wrapup_home).unwrap();
        let session = busy_session(home, true);
        run("mount", &["-o", "remount,ro"], disk);
        end_on_a_bad_disk(home, session, "make that file system writable");
        run("mount", &["-o", "remount,rw"], disk);
        home.start_session("next");
        assert_all_kept(home, "a read-only home");
    });
}
