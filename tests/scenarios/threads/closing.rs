//! A wrap-up with a thread active.

use serde_json::json;
use wrapup::base::frontmatter::RawFrontmatter;

use super::*;

const SUMMARY: &str =
    "Shipped the labels.\n## Action Items\n- [ ] Tell the shop\n## Open Questions\nNone";

fn wrap(session: &mut Session<'_>, flags: &[&str]) -> Value {
    skill(session, "wrapup", &[&["save", "--body", "-"], flags].concat(), SUMMARY)
}

/// The keys that tell OneBrain's log variants apart.
fn variant(log: &str) -> Vec<String> {
    let (front, _) = RawFrontmatter::split(log);
    let keys = [
        "auto-saved",
        "auto-recovered",
        "synthesized_from_checkpoints",
        "synthesized_from_pause",
        "pause_slug",
    ];
    keys.into_iter().filter(|key| front.has(key)).map(str::to_owned).collect()
}

#[test]
fn closing_folds_every_item_in_order_and_the_briefing_tells_the_latest_state() {
    let home = Sandbox::new();
    let tags: Vec<String> = (1..=11).map(|number| format!("part{number}x")).collect();
    for tag in &tags {
        let mut session = home.start_session(tag);
        pause(&mut session, "auth", tag);
        session.exit();
        home.pass_minutes(8 * 60);
    }
    let mut last = home.start_session("last");
    last.work("Finish the login", "a.rs", "It is finished.");
    let report = wrap(&mut last, &["--thread"]);
    let closed = json!({"slug": "auth", "closed": true, "snapshots": 11, "first_date": "2026-03-04", "added": null});
    assert_eq!(report["thread"], closed);
    last.exit();

    let log = home.only_log();
    assert!(!log.contains("`time: "), "a snapshot's own keys are no content\n{log}");
    for lead in ["Stopped at", "Step after", "Worked on", "Decided", "Task", "Why"] {
        let places: Vec<_> =
            tags.iter().map(|tag| log.find(&format!("{lead} {tag}")).unwrap()).collect();
        assert!(places.is_sorted(), "{lead}\n{log}");
    }
    assert_eq!(variant(&log), ["synthesized_from_pause", "pause_slug"]);
    assert_has(&log, &["\npause_slug: auth\n", "\nCloses the thread `auth`."]);
    assert!(
        snapshots(&home).is_empty() && !pointer(&home).exists() && home.checkpoints().is_empty()
    );
    let next = home.start_session("next");
    assert_has(next.context(), &["Finish the login", "Summary: \"Shipped the labels.\""]);
    assert!(!next.context().contains("Active thread") && !next.context().contains("Stopped at"));
}

#[test]
fn by_default_the_thread_stays_and_gets_one_snapshot_for_the_wrap_up() {
    for flags in [&[][..], &["--keep-thread"]] {
        let home = Sandbox::new();
        paused_thread(&home, "printer");
        let mut session = home.start_session("b");
        session.wrapup(&["resume"], "").ok();
        session.work("Go on", "a.rs", "Went on.");
        let report = wrap(&mut session, flags);
        assert_eq!(
            (&report["thread"]["closed"], &report["thread"]["snapshots"]),
            (&json!(false), &json!(2))
        );
        assert_has(&last_snapshot(&home), &["auto-finalize", "With\n\nTell the shop\n"]);
        let again =
            home.wrapup_with_input(&["save", "--session", "b", "--body", "-"], SUMMARY).ok();
        assert!(
            again.contains("The thread printer stays open (2 snapshots since 2026-03-04)"),
            "{again}"
        );
        session.exit();
        assert_eq!(snapshots(&home).len(), 2);
        assert!(!session.log().contains("Decided printer"));
        assert_eq!(variant(&session.log()), ["synthesized_from_checkpoints"]);
    }
}

#[test]
fn a_later_close_never_mixes_the_variants() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let mut session = home.start_session("b");
    wrap(&mut session, &["--thread"]);
    session.work("One more fix", "a.rs", "Fixed.");
    session.exit();
    assert_eq!(variant(&session.log()), ["auto-saved", "synthesized_from_checkpoints"]);
    home.wrapup(&["save", "--last"]).ok();
    assert_eq!(variant(&session.log()), ["synthesized_from_pause", "pause_slug"]);
}

#[test]
fn a_task_that_a_session_finished_is_not_reopened_by_an_earlier_snapshot() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let mut session = home.start_session("b");
    session.user_says("Do the task");
    session.claude_edits("a.rs");
    session.claude_plans(&[("Task printer", "completed")]);
    session.claude_says("Done.");
    wrap(&mut session, &["--keep-thread"]);
    wrap(&mut session, &["--thread"]);
    let log = session.log();
    assert!(log.contains("- [x] Task printer") && !log.contains("- [ ] Task printer"), "{log}");
}

#[test]
fn a_snapshot_that_cannot_be_read_stays_and_keeps_the_thread_open() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let newer = home.store().join("pause/2026-03-04-printer-pause-02.md");
    home.write(&newer, "---\nformat: 99\n---\nFrom the future.\n");
    let report = wrap(&mut home.start_session("b"), &["--thread"]);
    assert_eq!(report["thread"]["closed"], false);
    assert!(report["warnings"].to_string().contains("newer wrapup"));
    assert_eq!(snapshots(&home), [newer]);
    assert!(pointer(&home).exists());
}

#[test]
fn a_thread_without_snapshots_closes_and_without_a_thread_the_session_is_saved() {
    let home = Sandbox::new();
    home.write(pointer(&home), "printer\n");
    assert_eq!(wrap(&mut home.start_session("a"), &["--thread"])["thread"]["closed"], true);
    let report = wrap(&mut home.start_session("b"), &["--thread"]);
    assert!(
        report["thread"].is_null()
            && report["warnings"].to_string().contains("no thread is active")
    );
    assert_eq!(home.logs().len(), 2);
}

#[test]
fn a_close_that_died_after_publishing_is_finished_by_whoever_comes_next() {
    for next in ["its own end", "its own retry", "another session"] {
        let home = Sandbox::new();
        paused_thread(&home, "printer");
        let left = [snapshots(&home).remove(0), pointer(&home)].map(|path| (read(&path), path));
        let mut session = home.start_session("b");
        wrap(&mut session, &["--thread"]);
        left.iter().for_each(|(text, path)| drop(home.write(path, text)));
        match next {
            "its own end" => session.exit(),
            "its own retry" => drop(wrap(&mut session, &["--thread"])),
            _ => drop(wrap(&mut home.start_session("c"), &["--thread"])),
        }
        let logs: String = home.logs().iter().map(|log| read(log)).collect();
        assert_eq!(logs.matches("Decided printer").count(), 1, "{next}");
        assert!(snapshots(&home).is_empty() && !pointer(&home).exists(), "{next}");
    }
}

#[test]
fn a_slug_can_be_used_again_by_the_session_that_closed_it() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    pause(&mut session, "printer", "one");
    wrap(&mut session, &["--thread"]);
    pause(&mut session, "printer", "two");
    session.exit();
    assert!(last_snapshot(&home).contains("Decided two") && pointer(&home).exists());
}
