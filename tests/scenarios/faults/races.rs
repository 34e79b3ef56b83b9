//! Processes that run at the same time.

use std::process::Child;

use serde_json::json;

use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, Session};
use crate::wrap::{foreign_checkpoint, vault};

fn spawn(session: &Session<'_>, hook: &str, event: &str) -> Child {
    CommandOutput::start(&mut session.command(hook), session.payload(event, json!({})))
}

fn wait_all(children: Vec<Child>) {
    children.into_iter().for_each(|child| drop(CommandOutput::wait(child).ok()));
}

#[test]
fn sixteen_stops_of_one_session_record_its_turn_once() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Raced");
    session.claude_says("Done.");
    wait_all((0..16).map(|_| spawn(&session, "wrapup-stop", "Stop")).collect());
    assert_eq!(session.checkpoint_text().matches(&turn("Raced")).count(), 1);
    wait_all((0..2).map(|_| spawn(&session, "wrapup-session-end", "SessionEnd")).collect());
    assert_each_once(&home, &[turn("Raced")], "two ends");
}

#[test]
fn eight_sessions_that_end_at_once_get_eight_logs() {
    let home = Sandbox::new();
    let mut sessions: Vec<_> =
        (0..8).map(|number| home.start_session(&format!("s{number}"))).collect();
    sessions
        .iter_mut()
        .for_each(|session| session.work(&format!("Work of {}", session.id), "a.rs", "Done."));
    wait_all(
        sessions.iter().map(|session| spawn(session, "wrapup-session-end", "SessionEnd")).collect(),
    );
    for session in &sessions {
        assert!(
            session.log().matches("\n### ").count() == 1
                && session.log().contains(&turn(&format!("Work of {}", session.id)))
        );
    }
    assert!(home.logs().len() == 8 && home.logs()[7].ends_with("2026-03-04-session-08.md"));
}

#[test]
fn racing_recoveries_give_each_group_one_log() {
    let home = vault("");
    let decisions: Vec<String> = (0..6).map(|group| format!("Decision {group}")).collect();
    for (group, decision) in decisions.iter().enumerate() {
        foreign_checkpoint(&home, &format!("2026-03-01-{group:016x}-checkpoint-01"), decision, 100);
    }
    wait_all(
        (0..4)
            .map(|_| {
                CommandOutput::start(home.command("wrapup").args(["recover", "--orphans"]), "")
            })
            .collect(),
    );
    assert_each_once(
        &home,
        &decisions.iter().map(|text| format!("- {text}\n")).collect::<Vec<_>>(),
        "racing recoveries",
    );
    assert_eq!(home.logs().len(), 6);
}

/// Many sessions at once, whose hooks and clients are killed at random.
#[test]
#[ignore = "a soak of 10,000 turns, which takes minutes"]
fn every_prompt_of_a_soak_ends_in_exactly_one_log() {
    const SESSIONS: u64 = 50;
    const TURNS: u64 = 200;
    let home = Sandbox::new();
    let request = |session: u64, turn: u64| format!("Request {session}/{turn}");
    let life = |number: u64| {
        let mut seed = number + 1;
        let mut random = move |below: u64| {
            seed = seed
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) % below
        };
        let mut session = home.start_session(&format!("s{number}"));
        for turn in 0..TURNS {
            session.user_says(&request(number, turn));
            session.claude_edits("a.rs");
            session.claude_says("Done.");
            let (hook, event) = if random(40) == 0 {
                ("wrapup-session-end", "SessionEnd")
            } else {
                ("wrapup-stop", "Stop")
            };
            let mut child = spawn(&session, hook, event);
            if random(8) == 0 {
                std::thread::sleep(std::time::Duration::from_micros(random(60_000)));
                child.kill().unwrap();
            }
            child.wait().unwrap();
            if random(50) == 0 || event == "SessionEnd" {
                session.kill();
                drop(home.start_session(&format!("visitor-{number}-{turn}")));
                session.resume();
            }
        }
        // A hook that found its lock taken has listed nothing, so one more claims the session.
        while wrapup::store::state::sessions::Record::read(&home.env(), &session.token)
            .is_none_or(|record| record.left.is_some())
        {
            session.stop_hook();
        }
    };
    std::thread::scope(|scope| {
        (0..SESSIONS).for_each(|number| drop(scope.spawn(move || life(number))))
    });
    home.wrapup(&["recover", "--orphans"]).ok();
    assert_eq!(home.logs().len() as u64, SESSIONS);
    let requests: Vec<_> =
        (0..SESSIONS * TURNS).map(|at| turn(&request(at / TURNS, at % TURNS))).collect();
    assert_each_once(&home, &requests, "soak");
}
