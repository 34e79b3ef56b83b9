//! A recovery that is held still at one moment, or fails at one call, and what it then reports.

use std::process::Command;

use serde_json::Value;
use wrapup::store::state::sessions::Record;

use super::commands::with_a_swept_session;
use super::injected::two_orphaned_files;
use super::strace::{inject, last_trace, paused_after_sync, traced, was_injected};
use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, files_under};
use crate::wrap::{foreign_checkpoint, vault};

/// The fold syncs the staged log first, and then the folder that it was published in.
const STAGED: u32 = 1;
const PUBLISHED: u32 = 2;
const TOKEN: &str = "0123456789abcdef";

fn with_orphans() -> Sandbox {
    let home = vault("");
    two_orphaned_files(&home);
    home
}

fn checkpoint(home: &Sandbox, day: &str, decision: &str) {
    foreign_checkpoint(home, &format!("2026-{day}-{TOKEN}-checkpoint-01"), decision, 100);
}

fn recovery(home: &Sandbox) -> Command {
    let mut command = home.command("wrapup");
    command.args(["recover", "--orphans", "--json"]);
    command
}

/// The exit code, and the reason for each file that is left.
fn reasons(ran: CommandOutput) -> (i32, Vec<Value>) {
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let report = report.get("orphans").unwrap_or(&report);
    let skipped = report["skipped"].as_array().unwrap().iter();
    (ran.code, skipped.map(|file| file["reason"].clone()).collect())
}

fn woken(files: usize) -> (i32, Vec<Value>) {
    (0, vec!["concurrent_during_recovery".into(); files])
}

#[test]
#[ignore = "needs strace"]
fn an_owner_that_wakes_and_adds_or_changes_a_file_stops_the_recovery() {
    for (day, files) in [("03-03", 3), ("02-01", 3), ("03-02", 2)] {
        let home = with_orphans();
        let ran =
            paused_after_sync(&home, &recovery(&home), STAGED, || checkpoint(&home, day, "Up"));
        assert_eq!(reasons(ran), woken(files), "{day}");
        assert!(files_under(&home.project.join("07-logs/session")).is_empty());
    }
}

#[test]
#[ignore = "needs strace"]
fn a_log_is_not_replaced_if_it_was_edited_or_its_owner_woke_meanwhile() {
    for edits in [true, false] {
        let home = with_orphans();
        CommandOutput::of(&mut recovery(&home), "").ok();
        checkpoint(&home, "03-03", "Onions");
        let mut expected = home.only_log();
        let ran = paused_after_sync(&home, &recovery(&home), STAGED, || {
            if edits {
                expected += "\nMy own words.\n";
                home.write(&home.logs()[0], &expected);
            } else {
                checkpoint(&home, "03-03", "Garlic");
            }
        });
        assert_eq!((reasons(ran), home.only_log()), (woken(1), expected));
    }
}

#[test]
#[ignore = "needs strace"]
fn a_log_that_is_edited_while_a_sweep_adds_to_it_gets_the_new_turns_from_the_next() {
    let home = Sandbox::new();
    let mut session = with_a_swept_session(&home);
    session.user_says("From after the sweep");
    session.claude_edits("b.rs");
    home.pass_minutes(200);
    let edit = || drop(home.write(&home.logs()[0], home.only_log() + "\nMy own words.\n"));

    let ran = paused_after_sync(&home, home.command("wrapup").arg("sweep"), STAGED, edit);

    assert!(ran.fails(1).contains("changed while"));
    home.wrapup(&["sweep"]).ok();
    assert_each_once(&home, &[&turn("From after the sweep"), "My own words."], "an edit");
}

#[test]
#[ignore = "needs strace"]
fn a_save_that_is_overtaken_fails_and_says_so() {
    let home = with_orphans();
    let mut save = home.command("wrapup");
    save.args(["save", "--session", TOKEN]);
    let ran = paused_after_sync(&home, &save, STAGED, || checkpoint(&home, "03-03", "Up"));
    assert!(ran.fails(1).contains("run `wrapup save` again") && home.logs().is_empty());
}

#[test]
#[ignore = "needs strace"]
fn a_checkpoint_that_changes_just_before_its_delete_is_kept_and_folded_next_time() {
    let home = with_orphans();
    let change = || checkpoint(&home, "03-02", "Onions");
    assert_eq!(reasons(paused_after_sync(&home, &recovery(&home), PUBLISHED, change)), woken(1));
    CommandOutput::of(&mut recovery(&home), "").ok();
    assert_each_once(&home, &["- Beans\n", "- Leeks\n", "- Onions\n"], "a late change");
}

#[test]
#[ignore = "needs strace"]
fn a_log_that_does_not_read_back_is_discarded() {
    let home = with_orphans();
    // The write claims a byte that it never wrote.
    let ran = CommandOutput::of(
        &mut traced(&home, &recovery(&home), &inject("write", "retval=1", 1)),
        "",
    );
    assert_eq!(reasons(ran), (1, vec!["log_removed".into(); 2]));
    assert!(home.logs().is_empty() && home.checkpoints().len() == 2);
}

#[test]
#[ignore = "needs strace"]
fn a_failed_delete_costs_one_file_which_goes_once_the_log_is_known_to_be_durable() {
    let home = with_orphans();
    let mut save = home.command("wrapup");
    save.args(["save", "--json", "--session", TOKEN]);
    let ran = CommandOutput::of(
        &mut traced(&home, &save, &inject("unlink,unlinkat", "error=EACCES", 1)),
        "",
    );
    assert_eq!(reasons(ran).1, ["delete_failed"]);
    assert!(home.logs().len() == 1 && home.checkpoints().len() == 1);

    CommandOutput::of(&mut traced(&home, &recovery(&home), &["--trace=fsync,/^unlink".into()]), "")
        .ok();
    let trace = last_trace(&home);
    let [synced, deleted] = ["session/2026/03>", "-checkpoint-"].map(|call| trace.find(call));
    assert!(synced.is_some() && synced < deleted && home.checkpoints().is_empty(), "{trace}");
}

#[test]
#[ignore = "needs strace"]
fn an_owner_that_cannot_be_looked_up_is_not_taken_for_dead() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    let owner = Record::read(&home.env(), &session.token).unwrap().owners[0].pid;
    // Its entry is barred, or there is no `/proc` at all.
    for (error, pids) in [("EACCES", vec![]), ("ENOENT", vec!["self".to_owned()])] {
        let mut options = inject("openat", &format!("error={error}"), "1+");
        let pids = pids.into_iter().chain([owner.to_string()]);
        options.extend(pids.map(|pid| format!("--trace-path=/proc/{pid}/stat")));
        let ran = CommandOutput::of(&mut traced(&home, &recovery(&home), &options), "");
        assert!(was_injected(&home));
        assert_eq!(reasons(ran), (0, vec!["active".into()]), "{error}");
    }
}
