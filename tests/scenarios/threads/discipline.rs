//! The summary's check, the wrap rate and its reminder.

use serde_json::json;

use super::*;

const DAY: i64 = 24 * 60;

/// Sessions that each change a file: `w` is wrapped, `a` auto-saved.
fn sessions(home: &Sandbox, pattern: &str) {
    for how in pattern.chars() {
        let mut session = home.session(&format!("at {}", home.now()));
        session.work("Change it", "a.rs", "Changed.");
        if how == 'w' {
            home.wrapup(&["save", "--session", &session.id]).ok();
        }
        session.exit();
    }
}

fn is_reminded(home: &Sandbox) -> bool {
    home.pass(chrono::TimeDelta::seconds(1));
    home.start_session(&format!("reader at {}", home.now())).banner().contains("wrapup stats")
}

fn onebrain_log(home: &Sandbox, store: &std::path::Path, date: &str, number: usize, keys: &str) {
    let name = format!("session/{}/{}/{date}-session-{number:02}.md", &date[..4], &date[5..7]);
    let text = format!(
        "---\ntags: [session-log]\ndate: {date}\nsession_token: 48213\n{keys}---\n# Session Summary\n"
    );
    home.write(store.join(name), text);
}

#[test]
fn a_thin_summary_is_saved_and_a_second_save_mends_the_same_log() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Change it", "a.rs", "Changed. Shall I go on?");
    let first = session.wrapup(&["save", "--body", "-"], "Fixed the rounding.").ok();
    assert_has(&first, &["Saved", "what comes next", "which loops are open"]);
    assert!(!first.contains("what happened"));
    let mut missing =
        |text| session.wrapup(&["save", "--json", "--body", "-"], text).json()["missing"].clone();
    assert_eq!(missing("## Next steps\nNone"), json!(["open_loops"]));
    assert_eq!(missing("## Open Questions\n- none"), json!([]));
    assert_eq!(home.only_log().matches("Fixed the rounding.").count(), 1);
}

#[test]
fn labels_in_prose_count_but_a_title_or_a_none_tells_nothing_that_happened() {
    let home = Sandbox::new();
    let missing = |text: &str| {
        home.wrapup_with_input(
            &[
                "save",
                "--json",
                "--session",
                home.known(&wrapup::base::hash::sha256(text)),
                "--body",
                "-",
            ],
            text,
        )
        .json()["missing"]
            .clone()
    };
    assert_eq!(missing("Fixed it. Next: ship it. Open loops: none."), json!([]));
    assert_eq!(
        missing("# Login\n## Summary\nNone\n## Next\nNone\n## Questions\nNone"),
        json!(["what_happened"])
    );
}

#[test]
fn stats_count_each_session_once_and_some_apart() {
    let home = Sandbox::new();
    sessions(&home, "wa");
    let mut resumed = home.start_session("resumed");
    resumed.work("Change it", "a.rs", "Changed.");
    resumed.start_hook("compact");
    resumed.exit();
    home.wrapup(&["recap", "--mark"]).ok();
    resumed.resume();
    resumed.work("Change more", "a.rs", "Changed.");
    resumed.wrapup(&["save"], "").ok();
    home.start_session("crashed").work("Change it", "a.rs", "Changed.");
    let mut reader = home.start_session("reader");
    reader.chat("Why?", "Because.");
    reader.exit();
    let mut script = home.session("script");
    script.attended = false;
    script.work("Change it", "a.rs", "Changed.");
    script.exit();
    home.wrapup(&["note", "No session"]).ok();
    let mut running = home.start_session("running");
    running.work("Change it", "a.rs", "Changed.");

    let expected = json!({
        "days": 30, "sessions_opened": 5, "sessions_wrapped": 2, "wrap_rate": 0.4, "auto_saved": 1,
        "recovered": 1, "still_open": 1, "read_only": 1, "unattended": 1, "backfilled": 0, "warnings": [],
        "by_day": [{"date": "2026-03-04", "opened": 5, "wrapped": 2}],
    });
    assert_eq!(home.wrapup(&["stats", "--json"]).json(), expected);
    assert_has(
        &home.wrapup(&["stats"]).ok(),
        &["0.40: 2 of 5 sessions", "2026-03-04 Wed  ██░░░ 2/5"],
    );
}

#[test]
fn onebrains_logs_count_by_their_frontmatter_within_a_rolling_window() {
    let home = Sandbox::new();
    let stats = |args: &[&str]| home.wrapup(&[&["stats", "--json"], args].concat()).json();
    assert_eq!(stats(&[])["wrap_rate"], Value::Null);
    let store = home.store();
    onebrain_log(&home, &store, "2026-02-02", 1, "");
    onebrain_log(&home, &store, "2026-02-03", 1, "");
    onebrain_log(&home, &store, "2026-03-04", 1, "auto-saved: true\n");
    onebrain_log(&home, &store, "2026-03-04", 2, "auto-recovered: true\n");
    let counts = |stats: Value| {
        ["sessions_wrapped", "auto_saved", "recovered"].map(|key| stats[key].clone())
    };
    assert_eq!(counts(stats(&[])), [1, 1, 1]);
    assert_eq!(counts(stats(&["--days", "31"])), [2, 1, 1]);
    assert_eq!(counts(stats(&["--days", "4000000000"])), [2, 1, 1]);
    home.wrapup(&["stats", "--days", "0"]).fails(2);

    sessions(&home, "w");
    let other = home.write(home.home.join("other/a.rs"), "");
    let mut elsewhere = home.session_in("elsewhere", other.parent().unwrap().to_owned());
    elsewhere.work("Change it", "a.rs", "Changed.");
    elsewhere.exit();
    assert_eq!(
        (counts(stats(&[])), counts(stats(&["--all"]))),
        ([2, 1, 1].map(Value::from), [2, 2, 1].map(Value::from))
    );
}

#[test]
fn the_reminder_needs_five_sessions_and_comes_once_a_week() {
    let home = Sandbox::new();
    sessions(&home, "aaaw");
    assert!(!is_reminded(&home));
    sessions(&home, "w");
    assert!(is_reminded(&home) && !is_reminded(&home));
    home.pass_minutes(7 * DAY - 1);
    assert!(!is_reminded(&home));
    home.pass_minutes(1);
    assert!(is_reminded(&home));
    home.pass_minutes(30 * DAY);
    assert!(!is_reminded(&home));
}

#[test]
fn the_reminder_needs_a_rate_below_the_configured_one() {
    let home = Sandbox::new();
    sessions(&home, "aawww");
    assert!(!is_reminded(&home));
    home.configure("[nudge]\nrate = 0.61\nenabled = false");
    assert!(!is_reminded(&home));
    home.configure("[nudge]\nrate = 0.61");
    let mut script = home.session("script");
    script.attended = false;
    script.start_hook("startup");
    assert!(script.banner().is_empty() && !script.context().contains("signs off"));
    assert!(is_reminded(&home));
}

#[test]
fn in_a_busy_project_the_reminder_goes_by_the_whole_window() {
    for (older, expected) in [("", false), ("auto-saved: true\n", true)] {
        let home = Sandbox::new();
        let store = home.store();
        (1..=60).for_each(|number| onebrain_log(&home, &store, "2026-02-20", number, older));
        (1..=35).for_each(|number| {
            onebrain_log(&home, &store, "2026-03-03", number, "auto-saved: true\n")
        });
        assert_eq!(is_reminded(&home), expected);
    }
}

#[test]
fn a_session_that_ended_with_a_pause_earns_no_nudge() {
    for (afterwards, is_nudged) in [("nothing", false), ("talk", false), ("work", true)] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.work("Change it", "a.rs", "Changed.");
        pause(&mut session, "printer", "one");
        match afterwards {
            "talk" => session.chat("Thanks, that helps", "You are welcome."),
            "work" => session.work("Change more", "b.rs", "Changed."),
            _ => {}
        }
        session.exit();
        home.pass_minutes(11);
        let next = home.start_session("b");
        let said = [next.banner(), next.context()].map(|text| text.contains("/wrapup last"));
        assert_eq!(said, [is_nudged; 2], "{afterwards}");
    }
}

#[test]
fn anothers_pause_does_not_spare_a_session_the_nudge() {
    let home = Sandbox::new();
    sessions(&home, "a");
    home.wrapup_with_input(&["pause", "printer", "--body", "-"], body("one")).ok();
    home.pass_minutes(11);
    assert!(home.start_session("b").banner().contains("/wrapup last"));
}

#[test]
fn another_tools_auto_saved_log_earns_no_nudge() {
    let home = Sandbox::new();
    onebrain_log(&home, &home.store(), "2026-03-03", 1, "auto-saved: true\n");
    let next = home.start_session("a");
    assert!(next.context().contains("Record of") && next.banner().is_empty());
}

#[test]
fn a_fresh_start_cues_the_model_to_offer_a_wrap_up() {
    let home = Sandbox::new();
    assert!(home.start_session("a").context().ends_with("signs off, offer /wrapup."));
    home.configure("briefing = 'off'");
    assert!(!home.start_session("b").context().contains("/wrapup"));
}
