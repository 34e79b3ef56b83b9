//! However a session is read, its facts are the same and its cursor stays small.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn step(home: &Sandbox, session: &mut Session, kind: u8, n: u8) {
    let queue =
        |operation| json!({"type": "queue-operation", "operation": operation, "content": "also"});
    match kind {
        0 | 1 => session.user_says(["yes", "Fix the 日本 parser for good", "bye", "2"][n as usize]),
        2 => session.claude_says(["Done.", "1. A\n2. B\n\nWhich?", "é", "Done."][n as usize]),
        3 => session.row(text_row(&format!("m{n}"), "Looking.", None)),
        4 => session.claude_edits(&format!("src/{n}.rs")),
        5 => session.claude_runs("cargo test", "test a ... FAILED", n > 1),
        6 => session.claude_runs("git commit -am Fix", &format!("[main abc123{n}] Fix"), true),
        7 => session.claude_runs("wrapup save", "Saved", n > 0),
        8 => drop(session.claude_starts("Bash", json!({"command": "git push"}))),
        9 => session.claude_plans(&[("a", ["pending", "completed"][n as usize % 2])]),
        10 => session.row(queue(["enqueue", "remove", "dequeue", "popAll"][n as usize])),
        11 => session.user_runs_command(["wrapup", "model", "review", "exit"][n as usize], ""),
        12 => session.user_says("[Request interrupted by user]"),
        13 => session.user_says("<task-notification>x</task-notification>"),
        14 => session.user_says("Stop hook feedback:\nrun wrapup note"),
        15 => session.row(json!({"type": "system", "subtype": "turn_duration"})),
        16 => session.append("{\"torn\n"),
        17 if n == 0 => {
            subagent_edits(home, session, "a", &format!("{}.rs", home.now().timestamp()))
        }
        _ => home.pass_minutes(-i64::from(n)),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_session_cut_at_any_bytes_gives_the_same_facts(
        steps in prop::collection::vec((0..19u8, 0..4u8), 1..40),
        sizes in prop::collection::vec(1..900usize, 4..9),
    ) {
        let home = Sandbox::new();
        let mut session = home.session("s1");
        session.user_says("Begin");
        steps.into_iter().for_each(|(kind, n)| step(&home, &mut session, kind, n));
        assert_pieces_agree(&session.transcript, &sizes);
    }
}

#[test]
fn the_cursor_stays_small_and_no_subagents_work_is_told_twice() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    let mut follower = Follower::new(Client::Claude);
    let mut sizes = Vec::new();
    for n in 1000..1240 {
        session.user_says(&format!("Request {n}"));
        session.claude_runs(&format!("cargo test t{n}"), "test a ... FAILED", false);
        session.claude_plans(&[(&format!("task {n}"), "pending")]);
        // Every third one is an old subagent, taken up again.
        let agent = if n % 3 == 0 { 1000 + n % 100 } else { n };
        subagent_edits(&home, &session, &agent.to_string(), &format!("{n}.rs"));
        if n % 10 == 9 {
            follower.read(&session.transcript);
            sizes.push(follower.stored().len());
        }
    }
    let (turns, _) = follower.facts();
    assert!(turns.iter().zip(1000..).all(|(turn, n)| shown(turn) == [format!("{n}.rs")]));
    let (earlier, later) = (sizes[10..17].iter().max(), sizes[17..].iter().max());
    assert!(*later.unwrap() < earlier.unwrap() + 300 && later < Some(&16_000), "{sizes:?}");
}

#[test]
fn an_endless_turn_goes_on_in_another_and_loses_nothing() {
    let facts = facts_of(|session| {
        session.user_says("Rename everything");
        (0..900).for_each(|n| session.claude_edits(&format!("{n}.rs")));
        session.claude_says("Renamed.");
    });
    assert_eq!((facts.turns.len(), facts.summary().files_changed.len()), (3, 900));
    assert_eq!(facts.turns[2].replies, ["Renamed."]);
}
