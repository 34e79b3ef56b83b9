//! Two machines, each a sandbox, and a bare repository between them.

use serde_json::Value;
use wrapup::base::files::name_of;

use super::{bare_remote, past_session, sweep};
use crate::support::{CommandOutput, Sandbox, files_under, read, remove};

fn machines() -> ([Sandbox; 2], String) {
    let machines = [Sandbox::new(), Sandbox::new()];
    let remote = bare_remote(&machines[0]);
    for home in &machines {
        home.git_init();
        home.git(&["remote", "add", "origin", "git@example.com:ana/tides.git"]);
        home.wrapup(&["sync", "--remote", &remote]).ok();
    }
    (machines, remote)
}

fn work(home: &Sandbox, id: &str, prompt: &str) -> String {
    let mut session = home.start_session(id);
    session.work(prompt, "src/app.rs", "That is done.");
    session.exit();
    session.token.clone()
}

#[track_caller]
fn sync(home: &Sandbox) -> Value {
    home.wrapup(&["sync", "--json"]).json()
}

fn sync_both([desktop, laptop]: &[Sandbox; 2]) {
    for home in [desktop, laptop, desktop] {
        sync(home);
    }
}

fn logs(home: &Sandbox) -> Vec<(String, String)> {
    home.logs().iter().map(|log| (name_of(log), read(log))).collect()
}

#[test]
fn a_forgotten_log_that_a_backup_restores_is_not_sent() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    let token = work(desktop, "one", "Feed the otter");
    let (log, text) = (desktop.logs().remove(0), desktop.only_log());
    desktop.wrapup(&["forget", "-y", &token]).ok();
    remove(&desktop.store().join("forgotten"));
    desktop.write(log, text);

    sync_both(machines);

    assert_eq!((logs(desktop), logs(laptop)), (vec![], vec![]));
}

#[test]
fn the_laptop_is_briefed_from_the_desktop_and_leaves_its_sleeping_session_alone() {
    let (machines, remote) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    let mut sleeping = desktop.start_session("sleeping");
    sleeping.work("Start on the export", "src/export.rs", "Started.");
    sync_both(machines);
    laptop.pass_minutes(600);

    assert!(laptop.start_session("two").context().contains("Fix the rounding in invoices"));
    let files = desktop.git(&["-C", remote, "ls-tree", "-r", "--name-only", "main"]);
    assert_eq!(
        files.lines().map(|file| name_of(file.as_ref())).collect::<Vec<_>>(),
        ["project.json", "2026-03-04-session-01.md"]
    );
    sync_both(machines);
    let head = desktop.git(&["-C", remote, "rev-parse", "main"]);
    sync_both(machines);
    assert_eq!(desktop.git(&["-C", remote, "rev-parse", "main"]), head);
}

#[test]
fn one_number_taken_twice_leaves_both_logs_whole_even_in_a_race() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    work(laptop, "two", "Speed up the invoice export please");
    let mut originals = [desktop.only_log(), laptop.only_log()];

    let racers =
        [desktop, laptop].map(|home| CommandOutput::start(home.command("wrapup").arg("sync"), ""));
    let said = racers.map(|racer| CommandOutput::wait(racer).ok()).concat();
    sync_both(machines);

    assert_eq!(said.matches("is now 2026-03-04-session-02.md").count(), 1, "{said}");
    assert_eq!(logs(desktop), logs(laptop));
    let [(_, first), (_, second)] = &logs(desktop)[..] else { panic!("not two logs") };
    let mut kept = [
        first.clone(),
        second.replace("session: 02", "session: 01").replace("(Session 2)", "(Session 1)"),
    ];
    assert_ne!(kept[1], *second);
    kept.sort();
    originals.sort();
    assert_eq!(kept, originals);
}

#[test]
fn a_renumbered_session_goes_on_in_its_own_log() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    let mut session = laptop.start_session("two");
    session.work("Speed up the invoice export please", "src/export.rs", "Done.");
    session.wrapup(&["save"], "").ok();
    sync_both(machines);

    session.work("Now compress it too", "src/export.rs", "Done.");
    session.exit();

    assert!(session.log().contains("(Session 2)") && session.log().contains("Now compress it too"));
    assert_eq!(logs(laptop)[0], logs(desktop)[0]);
}

#[test]
fn stores_of_different_names_are_matched_by_origin() {
    let machines = [Sandbox::new(), Sandbox::new()];
    let [desktop, laptop] = &machines;
    let remote = bare_remote(desktop);
    machines.iter().for_each(Sandbox::git_init);
    work(desktop, "early", "Begin before there is an origin");
    for (home, id) in machines.iter().zip(["one", "two"]) {
        home.git(&["remote", "add", "origin", "https://example.com/ana/tides"]);
        work(home, id, "Fix the rounding in invoices");
        home.wrapup(&["sync", "--remote", &remote]).ok();
    }
    sync_both(&machines);

    assert_ne!(name_of(&desktop.store()), name_of(&laptop.store()));
    assert_eq!((logs(desktop).len(), logs(desktop)), (3, logs(laptop)));
}

#[test]
fn edits_on_both_machines_are_merged_or_both_kept_with_no_conflict_marker() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    sync_both(machines);
    let append = |home: &Sandbox, text: &str| home.write(&home.logs()[0], home.only_log() + text);
    desktop.write(
        &desktop.logs()[0],
        desktop.only_log().replace("tags: [session-log]", "tags: [session-log, tax]"),
    );
    append(laptop, "\nA note.\n");
    sync_both(machines);
    assert!(desktop.only_log().contains("tax]") && desktop.only_log().contains("A note."));

    append(desktop, "From the desktop.\n");
    append(laptop, "From the laptop.\n");
    sync_both(machines);

    let both = logs(desktop);
    assert!(
        both[0].1.ends_with("From the desktop.\n") && both[1].1.ends_with("From the laptop.\n")
    );
    assert!(both == logs(laptop) && !format!("{both:?}").contains("<<<<"));
}

#[test]
fn a_session_forgotten_on_one_machine_does_not_come_back_from_another() {
    let (machines, remote) = &machines();
    let [desktop, laptop] = machines;
    let token = work(desktop, "one", "Fix the rounding in invoices");
    sync_both(machines);
    laptop.write(&laptop.logs()[0], laptop.only_log() + "\nEdited here.\n");
    sync(laptop);
    desktop.write(desktop.store().join("forgotten").join(token), "");
    remove(&desktop.logs()[0]);

    sync_both(machines);

    assert!(desktop.logs().is_empty() && laptop.logs().is_empty());
    assert!(!desktop.git(&["-C", remote, "ls-tree", "-r", "main"]).contains("session-01"));
}

#[test]
fn a_lost_log_comes_back_but_a_renamed_one_and_a_closed_thread_do_not() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    let pause =
        desktop.write(desktop.store().join("pause/2026-03-04-tax-pause-01.md"), "Paused.\r\n");
    desktop.write(desktop.store().join("labelled/täx notes.md"), "Labelled.\n");
    sync_both(machines);
    assert_eq!(read(&laptop.store().join("pause").join(name_of(&pause))), "Paused.\r\n");

    let log = desktop.logs().remove(0);
    remove(&log);
    sync(desktop);
    std::fs::rename(&log, log.with_file_name("2026-03-04-session-01 tax.md")).unwrap();
    remove(&pause);
    sync_both(machines);

    assert_eq!(
        logs(laptop).iter().map(|(name, _)| name).collect::<Vec<_>>(),
        ["2026-03-04-session-01 tax.md"]
    );
    assert!(files_under(&laptop.store().join("pause")).is_empty());
    assert_eq!(read(&laptop.store().join("labelled/täx notes.md")), "Labelled.\n");
}

#[test]
fn a_wiped_store_or_remote_is_refilled_and_deletes_nothing() {
    let (machines, remote) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    let pause =
        desktop.write(desktop.store().join("pause/2026-03-04-tax-pause-01.md"), "Paused.\n");
    sync_both(machines);

    std::fs::rename(laptop.store(), laptop.home.join("lost")).unwrap();
    files_under(&laptop.home.join("lost")).iter().for_each(|file| remove(file));
    work(laptop, "two", "Speed up the invoice export please");
    sync_both(machines);
    desktop.git(&["-C", remote, "update-ref", "-d", "refs/heads/main"]);
    sync_both(machines);

    assert!(pause.exists());
    assert_eq!((logs(desktop).len(), logs(desktop)), (2, logs(laptop)));
}

#[test]
fn the_sweep_syncs_and_an_adopted_store_stays_out_of_it() {
    let ([desktop, laptop], _) = &machines();
    past_session(desktop, "one", "Fix the rounding in invoices");
    sweep(desktop, &[]);
    sweep(laptop, &[]);
    assert_eq!(logs(laptop), logs(desktop));

    desktop.wrapup(&["init", "--logs", "logs"]).ok();
    work(desktop, "two", "Speed up the invoice export please");
    assert_eq!(sync(desktop)["sent"], 0);
    assert_eq!(desktop.logs().len(), 2);
}

#[test]
fn sync_needs_a_remote_of_its_own() {
    let home = Sandbox::new();
    home.git_init();
    assert!(home.wrapup(&["sync"]).fails(2).contains("--remote URL"));
    assert!(home.wrapup(&["sync", "--remote", "nowhere"]).fails(1).contains("nowhere"));
    assert!(home.wrapup(&["sync", "--remote", "."]).fails(1).contains("holds something else"));
    assert!(home.wrapup(&["sync"]).fails(2).contains("--remote URL"));
}

#[test]
fn a_number_that_is_used_again_costs_no_machine_its_log() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    work(desktop, "one", "Fix the rounding in invoices");
    sync_both(machines);
    remove(&desktop.logs()[0]);
    work(desktop, "two", "Speed up the invoice export please");

    sync_both(machines);

    assert_eq!((logs(laptop).len(), logs(laptop)), (2, logs(desktop)));
}

#[test]
fn forgetting_reaches_the_checkpoints_and_labelled_entries_of_the_other_machine() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    let mut session = laptop.start_session("one");
    session.work("Fix the confidential invoices", "src/app.rs", "Fixed.");
    let save = ["checkpoint", "save", "tax", "--body", "-"];
    session.wrapup(&save, "## Decisions\n- Keep it confidential\n").ok();
    sync(laptop);
    sync(desktop);
    let holders = |home: &Sandbox| {
        let files = files_under(&home.store()).into_iter();
        files.filter(|file| read(file).contains("confidential")).count()
    };
    assert!(holders(desktop) == 1 && holders(laptop) > 1);
    desktop.write(desktop.store().join("forgotten").join(&session.token), "");

    sync_both(machines);

    assert_eq!([desktop, laptop].map(holders), [0, 0]);
}

/// The files with a word in them that wrapup wrote: in its home, or in the client's memory.
fn holding(home: &Sandbox, word: &str) -> Vec<std::path::PathBuf> {
    let mut files = [files_under(&home.wrapup_home), files_under(&home.claude_dir)].concat();
    files.retain(|file| {
        file.extension().is_some_and(|end| end == "md" || end == "html")
            && read(file).contains(word)
    });
    files
}

#[test]
fn forgetting_a_days_notes_takes_those_and_no_later_one_on_either_machine() {
    for order in [[0, 1, 0, 1], [1, 0, 1, 0]] {
        let (machines, _) = &machines();
        let [desktop, laptop] = machines;
        desktop.wrapup(&["note", "oops"]).ok();
        sync_both(machines);
        desktop.wrapup(&["forget", "-y", "2026-03-04-session-01"]).ok();
        desktop.wrapup(&["note", "precious"]).ok();
        laptop.wrapup(&["note", "unseen"]).ok();

        for at in order {
            sync(&machines[at]);
        }

        assert_eq!(logs(desktop), logs(laptop));
        let all = format!("{:?}", logs(laptop));
        assert_eq!(
            ["oops", "precious", "unseen"].map(|word| all.contains(word)),
            [false, true, true],
            "{all}"
        );
    }
}

#[test]
fn a_redacted_secret_does_not_come_back_with_the_other_machines_edit() {
    for (first, task) in [(0, "other"), (1, "other"), (0, "rotate"), (1, "rotate")] {
        let (machines, _) = &machines();
        let [desktop, laptop] = machines;
        let mut session = desktop.start_session("one");
        session.work("Work on the ACME-123456 feature", "src/app.rs", "Done.");
        let body = "## Action Items\n- [ ] Rotate ACME-123456\n- [ ] other\n";
        session.wrapup(&["save", "--body", "-"], body).ok();
        session.exit();
        sync_both(machines);
        desktop.configure("[redact]\npatterns = ['ACME-[0-9]{6}']\n");
        desktop.wrapup(&["redact"]).ok();
        laptop.wrapup(&["tasks", "done", task]).ok();

        sync(&machines[first]);
        sync_both(machines);
        sync_both(machines);

        let all = format!("{:?}", logs(desktop));
        assert!(!all.contains("123456") && all.contains("- [x] "), "{all}");
        assert_eq!(logs(desktop), logs(laptop));
        // Without the pattern, the laptop cannot merge two changes to one line.
        assert_eq!(logs(desktop).len(), if (first, task) == (0, "rotate") { 2 } else { 1 });
    }
}

#[test]
fn forgetting_reaches_the_other_machines_memory_and_report() {
    let (machines, _) = &machines();
    let [desktop, laptop] = machines;
    let mut session = laptop.start_session("one");
    session.work("Work on the walrus feature", "src/app.rs", "Done.");
    session.wrapup(&["checkpoint", "save", "tide-cache"], "").ok();
    session.exit();
    laptop.wrapup(&["report"]).ok();
    sync_both(machines);
    assert_eq!(holding(laptop, "walrus").len(), 4, "log, label, memory and report");

    desktop.wrapup(&["forget", "-y", &session.token]).ok();
    sync_both(machines);

    let left = [holding(desktop, "walrus"), holding(laptop, "walrus")].concat();
    assert!(left.is_empty(), "{left:?}");
}

#[test]
fn one_label_saved_on_both_machines_holds_every_entry_in_order() {
    let (machines, _) = &machines();
    for round in 0..2 {
        for (at, home) in machines.iter().enumerate() {
            home.set_clock(&format!("2026-03-05T1{round}:0{at}:00Z"));
            let save = ["checkpoint", "save", "tide-cache", "--body", "-"];
            home.wrapup_with_input(&save, format!("## Next\n- step {round}{at}\n")).ok();
        }
        sync_both(machines);
    }

    for home in machines {
        let [label] = &files_under(&home.store().join("labelled"))[..] else { panic!("split") };
        let text = read(label);
        let steps: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("- step ")).collect();
        assert_eq!(steps, ["11", "10", "01", "00"]);
    }
}
