//! What a sweep takes, what it leaves, and what it remembers.

use wrapup::store::{Lock, LockWait};

use super::{BANNER, ledger_path, past_session, recovered, sweep, unseen_work, verdict};
use crate::support::{CommandOutput, Sandbox, files_under, read, remove};

fn stores(home: &Sandbox) -> Vec<(std::path::PathBuf, String)> {
    let files = files_under(&home.wrapup_home.join("stores")).into_iter();
    files.map(|path| (path.clone(), read(&path))).collect()
}

#[test]
fn orphans_get_logs_and_a_second_sweep_writes_nothing_even_without_its_state() {
    let home = Sandbox::new();
    let mut hooked = home.start_session("hooked");
    hooked.work("Add a health check", "src/health.rs", "Added.");
    hooked.exit();
    let mut chat = home.session("chat");
    chat.user_says("What does this do?");
    chat.claude_says("It bills.");
    let lost = past_session(&home, "lost", "Fix the rounding in invoices");

    assert_eq!(recovered(&sweep(&home, &[])), 1);

    assert!(lost.log().contains(BANNER) && !hooked.log().contains(BANNER));
    let verdicts = [&lost, &hooked, &chat].map(|session| verdict(&home, session));
    assert_eq!(verdicts, ["recovered", "skipped-saved", "skipped-trivial"]);
    let before = stores(&home);
    assert_eq!(sweep(&home, &[])["skipped"]["unchanged"], 3);
    files_under(&home.wrapup_home.join("state")).iter().for_each(|file| remove(file));
    assert_eq!(sweep(&home, &[])["skipped"]["saved"], 2);
    assert_eq!(stores(&home), before);
}

#[test]
fn an_unchanged_transcript_is_not_read_and_one_that_grew_joins_its_log() {
    let home = Sandbox::new();
    let mut session = past_session(&home, "one", "Fix the rounding in invoices");
    sweep(&home, &[]);
    let (text, modified) =
        (read(&session.transcript), session.transcript.metadata().unwrap().modified().unwrap());
    std::fs::write(&session.transcript, "x".repeat(text.len())).unwrap();
    std::fs::File::options()
        .write(true)
        .open(&session.transcript)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(sweep(&home, &[])["skipped"]["unchanged"], 1);

    std::fs::write(&session.transcript, text).unwrap();
    unseen_work(&mut session, "Now fix the totals");
    home.pass_minutes(120);
    assert_eq!(recovered(&sweep(&home, &[])), 1);

    let log = home.only_log();
    assert!(log.contains("Now fix the totals"));
    assert_eq!((log.matches("\n### ").count(), log.matches(BANNER).count()), (2, 1), "{log}");
}

#[test]
fn a_log_that_a_sweep_extends_ends_when_the_later_work_did() {
    let home = Sandbox::new();
    let mut session = home.session("one");
    let mut end_after = |request: &str| {
        unseen_work(&mut session, request);
        home.pass_minutes(120);
        assert_eq!(recovered(&sweep(&home, &[])), 1);
        wrapup::log::Document::parse(&home.only_log()).front.ended().unwrap()
    };
    let (first, second) = (end_after("Fix the rounding"), end_after("Now fix the totals"));
    assert!((second - first).num_minutes() >= 120, "{first} and {second}");
}

#[test]
fn a_task_that_a_person_ticked_stays_ticked_when_the_session_only_lets_it_go_stale() {
    let home = Sandbox::new();
    let mut session = home.session("one");
    unseen_work(&mut session, "Fix the rounding in invoices");
    session.claude_plans(&[("Ship it", "pending")]);
    home.pass_minutes(120);
    sweep(&home, &[]);
    home.write(&home.logs()[0], home.only_log().replace("- [ ] Ship it", "- [x] Ship it"));

    session.user_says("Go on with that");
    session.claude_plans(&[("Ship it", "in_progress")]);
    (0..12)
        .for_each(|part| unseen_work(&mut session, &format!("Now fix part {part} of the totals")));
    home.pass_minutes(120);
    assert_eq!(recovered(&sweep(&home, &[])), 1);

    let log = home.only_log();
    assert!(log.contains("- [x] Ship it") && !log.contains("- [ ] Ship it"), "{log}");
}

#[test]
fn a_recent_or_running_session_is_left_alone() {
    let home = Sandbox::new();
    let mut running = home.start_session("running");
    running.work("Add a health check", "src/health.rs", "Added.");
    home.pass_minutes(600);
    unseen_work(&mut home.session("recent"), "Fix the rounding in invoices");
    home.pass_minutes(89);

    assert_eq!(sweep(&home, &[])["skipped"]["active"], 2);
    assert_eq!(recovered(&sweep(&home, &["--idle-min", "60"])), 1);
    running.kill();
    assert_eq!(recovered(&sweep(&home, &[])), 1);
    assert!(!running.log().contains(BANNER) && home.checkpoints().is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_client_that_runs_without_hooks_is_noticed() {
    let home = Sandbox::new();
    past_session(&home, "open", "Fix the rounding in invoices");
    let stat = read("/proc/self/stat".as_ref());
    let started = stat.rsplit(") ").next().unwrap().split(' ').nth(19).unwrap();
    let pid = std::process::id();
    let live = serde_json::json!({"pid": pid, "sessionId": "open", "procStart": started});
    home.write(home.claude_dir.join(format!("sessions/{pid}.json")), live.to_string());
    assert_eq!(sweep(&home, &[])["skipped"]["active"], 1);
}

#[test]
fn other_projects_wait_for_all_and_excluded_ones_for_ever() {
    let home = Sandbox::new();
    home.configure("exclude = ['~/private']");
    for name in ["other", "private"] {
        let folder = home.write(home.home.join(name).join("file"), "").parent().unwrap().to_owned();
        unseen_work(&mut home.session_in(name, folder), &format!("Work on the {name} thing today"));
    }
    past_session(&home, "here", "Fix the rounding in invoices");

    assert_eq!(recovered(&sweep(&home, &[])), 1);
    let report = sweep(&home, &["--all"]);

    assert_eq!(report["recovered"][0]["title"], "Work on the other thing today");
    assert_eq!(home.logs().len(), 2);
    assert!(!read(&ledger_path(&home)).contains("thing"));
    assert_eq!(sweep(&home, &["--all"])["skipped"]["excluded"], 1);
    home.configure("");
    assert_eq!(recovered(&sweep(&home, &["--all"])), 1);
}

#[test]
fn max_takes_the_oldest_first_and_a_dry_run_writes_nothing() {
    let home = Sandbox::new();
    let sessions =
        ["c", "a", "b"].map(|id| past_session(&home, id, &format!("Do the work of session {id}")));

    assert_eq!(recovered(&sweep(&home, &["--dry-run"])), 3);
    assert!(files_under(&home.wrapup_home).is_empty());
    let report = sweep(&home, &["--max", "2"]);

    assert_eq!((recovered(&report), report["skipped"]["over_max"].as_u64()), (2, Some(1)));
    assert!(sessions[0].log().contains("(Session 1)") && sessions[1].log().contains("(Session 2)"));
    assert_eq!(recovered(&sweep(&home, &["--max", "2"])), 1);
}

#[test]
fn projects_that_share_a_scope_folder_number_its_logs_by_the_clock() {
    let home = Sandbox::new();
    home.configure(
        "[recover]\nclients = ['Acme']\n[recover.scope_folders]\n'client:acme' = '~/acme-logs'",
    );
    let mut long =
        home.session_in("long", home.write(home.home.join("a/x"), "").with_file_name(""));
    (0..100).for_each(|_| unseen_work(&mut long, "Fix the Acme invoices today please"));
    long.kill();
    home.pass_minutes(60);
    let short = past_session(&home, "short", "Send the Acme report today please");

    assert_eq!(recovered(&sweep(&home, &["--all"])), 2);

    assert!(long.log().contains("(Session 1)") && short.log().contains("(Session 2)"));
}

#[test]
fn the_session_that_ended_last_is_briefed_though_many_began_after_it() {
    let home = Sandbox::new();
    let mut long = home.session("long");
    unseen_work(&mut long, "Move the billing to the new tables");
    for number in 0..=wrapup::store::state::recent::KEPT {
        past_session(&home, &format!("s{number}"), "Fix the rounding in invoices");
    }
    unseen_work(&mut long, "Drop the old tables as well");
    long.kill();
    home.pass_minutes(120);
    sweep(&home, &[]);

    assert!(home.wrapup(&["brief"]).ok().contains("Move the billing"));
}

#[test]
fn an_error_stops_no_other_session_and_is_tried_three_times() {
    let home = Sandbox::new();
    let broken = home.session("broken");
    broken.append(b"\x00\x01 not a transcript\n");
    past_session(&home, "good", "Fix the rounding in invoices");

    for _ in 0..3 {
        assert!(home.wrapup(&["sweep", "--all"]).fails(1).contains("broken.jsonl"));
    }

    assert_eq!((home.logs().len(), verdict(&home, &broken)), (1, "error".into()));
    assert_eq!(sweep(&home, &["--all"])["skipped"]["given_up"], 1);
}

#[test]
fn a_forgotten_session_is_not_brought_back() {
    let home = Sandbox::new();
    let session = past_session(&home, "one", "Fix the rounding in invoices");
    sweep(&home, &[]);
    let log = home.logs().remove(0);
    home.write(log.ancestors().nth(4).unwrap().join("forgotten").join(&session.token), "");
    [log, ledger_path(&home)].iter().for_each(|file| remove(file));

    assert_eq!(recovered(&sweep(&home, &[])), 0);
    assert!(home.wrapup(&["recover", "--latest", "--auto"]).fails(1).contains("forgotten"));
    assert!(home.logs().is_empty());
}

#[test]
fn a_torn_ledger_costs_nothing_and_a_newer_one_is_left_alone() {
    let home = Sandbox::new();
    past_session(&home, "one", "Fix the rounding in invoices");
    sweep(&home, &[]);
    home.write(ledger_path(&home), read(&ledger_path(&home)) + "{\"path\": \"/to");
    let two = past_session(&home, "two", "Speed up the invoice export please");
    assert_eq!(sweep(&home, &[])["skipped"]["unchanged"], 1);
    assert_eq!(verdict(&home, &two), "recovered");

    home.write(ledger_path(&home), "{\"format\": 99}\n");
    assert!(home.wrapup(&["sweep"]).fails(1).contains("newer wrapup"));
    assert_eq!(read(&ledger_path(&home)), "{\"format\": 99}\n");
}

#[test]
fn two_sweeps_never_overlap() {
    let home = Sandbox::new();
    for number in 0..12 {
        past_session(&home, &format!("s{number}"), "Fix the rounding in invoices");
    }
    let lock = Lock::named(&home.env(), "the sweep", LockWait::None).unwrap();
    assert!(home.wrapup(&["sweep"]).fails(2).contains("another sweep"));
    drop(lock);

    let racers: Vec<_> =
        (0..4).map(|_| CommandOutput::start(home.command("wrapup").arg("sweep"), "")).collect();
    assert!(racers.into_iter().map(CommandOutput::wait).all(|ran| ran.code != 1));
    sweep(&home, &[]);
    assert_eq!(home.logs().len(), 12);
}

#[test]
fn a_fork_swept_with_its_parent_does_not_repeat_it() {
    let home = Sandbox::new();
    let parent = past_session(&home, "parent", "Fix the rounding in invoices");
    let [mut fork, idle_fork] = ["fork", "idle"].map(|id| home.session(id));
    for copy in [&fork, &idle_fork] {
        copy.append(read(&parent.transcript).replace("\"parent\"", &format!("\"{}\"", copy.id)));
    }
    unseen_work(&mut fork, "Try it with decimals instead");
    home.age_file(&idle_fork.transcript, -1);
    home.pass_minutes(120);

    assert_eq!(recovered(&sweep(&home, &[])), 2);

    assert_eq!([parent.log(), fork.log()].map(|log| log.matches("\n### ").count()), [1, 1]);
    assert!(fork.log().contains("Try it with decimals"));
    assert_eq!(sweep(&home, &[])["skipped"]["unchanged"], 3);
}

#[test]
fn the_logs_of_a_day_are_numbered_and_reported_by_the_clock_whatever_their_size() {
    let home = Sandbox::new();
    let session = |number: usize| {
        let mut session = home.session(&format!("s{number}"));
        let turns = if number == 0 { 100 } else { 1 };
        (0..turns).for_each(|_| unseen_work(&mut session, "Fix the rounding in invoices"));
        home.pass_minutes(1);
        session
    };
    let sessions: Vec<_> = (0..6).map(session).collect();
    home.pass_minutes(120);

    let report = sweep(&home, &[]);

    for (place, session) in sessions.iter().enumerate() {
        assert_eq!(report["recovered"][place]["token"], session.token);
        assert!(session.log().contains(&format!("(Session {})", place + 1)));
    }
}

#[test]
fn a_sweep_that_could_not_finish_a_log_is_finished_by_the_next() {
    let home = Sandbox::new();
    let session = past_session(&home, "one", "Fix the rounding in invoices");
    let in_the_way = home.write(home.store().join("session/2026"), "");
    home.wrapup(&["sweep"]).fails(1);
    remove(&in_the_way);

    assert_eq!(recovered(&sweep(&home, &[])), 1);

    assert!(session.log().contains(BANNER) && home.checkpoints().is_empty());
}

#[test]
fn the_quick_count_is_an_upper_bound_that_a_sweep_brings_to_zero() {
    let home = Sandbox::new();
    let rescuable = || wrapup::features::backfill::sweep::rescuable(&home.env());
    let mut hooked = home.start_session("hooked");
    hooked.work("Add a health check", "src/health.rs", "Added.");
    hooked.exit();
    home.session("chat").user_says("What does this do?");
    past_session(&home, "lost", "Fix the rounding in invoices");

    assert_eq!(rescuable(), 2);
    assert_eq!((recovered(&sweep(&home, &[])), rescuable()), (1, 0));
}
