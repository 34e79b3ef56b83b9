//! A clock that jumps, a zone that changes, and a state folder that is lost with its session.

use super::{assert_each_once, turn};
use crate::support::{Sandbox, remove};

/// One turn and one checkpoint after each change, then an exit or a crash.
fn works_through(changes: &[&str], change: impl Fn(&Sandbox, &str)) {
    for crashes in [false, true] {
        let home = Sandbox::new();
        home.configure("[checkpoint]\nmessages = 1");
        let mut session = home.start_session("a");
        let requests: Vec<_> = (0..changes.len()).map(|step| format!("Step {step}")).collect();
        for (to, request) in changes.iter().zip(&requests) {
            change(&home, to);
            let visitor = home.start_session(&format!("visitor at {to}"));
            assert!(visitor.banner().is_empty() || visitor.banner().contains("is still open"));
            session.work(request, "a.rs", &format!("Did {request}."));
        }
        if crashes {
            session.kill()
        } else {
            session.exit()
        }

        let next = home.start_session("next");
        let turns: Vec<_> = requests.iter().map(|request| turn(request)).collect();
        assert_each_once(&home, &turns, &format!("crashes: {crashes}"));
        let log = home.only_log();
        assert!(turns.iter().map(|turn| log.find(turn)).is_sorted(), "{log}");
        let last = format!("Did {}.", requests.last().unwrap());
        assert!(next.context().contains(&last), "{}\n{log}", next.context());
    }
}

#[test]
fn a_clock_that_jumps_both_ways_keeps_the_turns_in_order_and_the_session_alive() {
    let times = [
        "2026-03-04T09:00:00Z",
        "2031-07-01T12:00:00Z",
        "2001-01-01T00:00:00Z",
        "2026-03-04T09:30:00Z",
        "2026-03-04T08:30:00Z",
    ];
    works_through(&times, Sandbox::set_clock);
}

#[test]
#[cfg(unix)]
fn a_flight_over_the_date_line_keeps_the_turns_in_order() {
    works_through(&["<+13>-13", "<-10>10", "UTC", "<-11>11"], |home, zone| {
        home.set_var("TZ", zone)
    });
}

#[test]
fn a_log_from_a_clock_that_ran_ahead_does_not_hide_the_later_sessions() {
    let home = Sandbox::new();
    for (id, time) in [("ahead", "2031-07-01T12:00:00Z"), ("corrected", "2026-03-04T09:00:00Z")] {
        home.set_clock(time);
        let mut session = home.start_session(id);
        assert_eq!(session.context().contains("Work of ahead"), id == "corrected");
        session.work(&format!("Work of {id}"), "a.rs", "Done.");
        session.exit();
    }
    assert!(home.start_session("next").context().contains("Work of corrected"));
}

#[test]
fn a_crash_whose_state_was_deleted_is_an_orphan_an_hour_later_with_its_unseen_turn() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    session.user_says("Two");
    session.kill();
    remove(&home.wrapup_home.join("state"));
    home.age_file(&home.checkpoints()[0], 0);
    assert_eq!(home.start_session("soon").banner(), "");
    home.pass_minutes(60);
    assert!(home.start_session("later").banner().contains("1 orphaned session"));
    home.wrapup(&["recover", "--orphans"]).ok();
    assert_each_once(&home, &[turn("One"), turn("Two")], "no state");
}
