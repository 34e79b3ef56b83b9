//! Whatever puts an older file back, or removes one, the missing turns come from the transcript.

use crate::support::{Sandbox, Session, read, remove};

const WORDS: [&str; 6] = ["ALPHA", "BRAVO", "CHARLIE", "DELTA", "ECHO", "FOXTROT"];

fn play(session: &mut Session, words: &[&str]) {
    words.iter().for_each(|word| session.work(&format!("Do {word}"), "a.rs", "Done."));
}

fn turns_in(log: &str) -> Vec<&'static str> {
    let word = |turn: &str| WORDS.into_iter().find(|word| turn.contains(word));
    log.split("\n### ").skip(1).filter_map(word).collect()
}

fn without_turn(text: &str, word: &str) -> String {
    let start = text[..text.rfind(&format!("Do {word}")).unwrap()].rfind("\n### ").unwrap();
    let end = start + 1 + text[start + 1..].find("\n#").unwrap();
    [&text[..start], &text[end..]].concat()
}

#[test]
fn any_checkpoint_may_be_rolled_back_or_removed_before_any_reader() {
    for (index, is_removed) in [(0, false), (0, true), (1, true), (2, true)] {
        for reader in ["stop", "start", "sweep"] {
            let home = Sandbox::new();
            home.configure("checkpoint.messages = 2");
            let mut session = home.start_session("a");
            play(&mut session, &WORDS[..1]);
            let older = read(&home.checkpoints()[0]);
            play(&mut session, &WORDS[1..5]);
            let path = &home.checkpoints()[index];
            if is_removed {
                remove(path)
            } else {
                drop(home.write(path, older))
            }
            if reader == "stop" {
                play(&mut session, &WORDS[5..]);
                assert_eq!(turns_in(&session.checkpoint_text()).len(), 6);
            }
            session.kill();
            if reader == "sweep" {
                remove(&home.wrapup_home.join("state"));
                home.pass_minutes(600);
                home.checkpoints().iter().for_each(|path| home.age_file(path, 600));
                home.age_file(&session.transcript, 600);
                home.wrapup(&["sweep", "--all"]).ok();
            } else {
                home.start_session("b");
            }
            let expected = &WORDS[..if reader == "stop" { 6 } else { 5 }];
            assert_eq!(turns_in(&session.log()), expected, "{index} {is_removed} {reader}");
        }
    }
}

#[test]
fn a_log_that_is_rolled_back_gets_its_later_turns_again() {
    for is_open in [true, false] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        play(&mut session, &WORDS[..1]);
        session.exit();
        let older = session.log();
        session.resume();
        session.chat("Explain BRAVO", "So.");
        session.wrapup(&["save", "--body", "-"], "Explained it.").ok();
        session.stop_hook();
        if !is_open {
            session.exit();
        }
        home.write(&home.logs()[0], older);
        if is_open {
            session.exit();
        } else {
            home.age_file(&session.transcript, 600);
            home.wrapup(&["sweep", "--all"]).ok();
        }
        assert_eq!(turns_in(&session.log()), WORDS[..2], "{is_open}");
    }
}

#[test]
fn a_turn_that_a_person_deleted_stays_deleted() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    play(&mut session, &WORDS[..3]);
    home.write(&home.checkpoints()[0], without_turn(&session.checkpoint_text(), "BRAVO"));
    play(&mut session, &WORDS[3..5]);
    session.exit();
    home.write(&home.logs()[0], without_turn(&without_turn(&session.log(), "CHARLIE"), "ECHO"));
    home.age_file(&session.transcript, 600);
    home.wrapup(&["sweep", "--all"]).ok();
    home.wrapup(&["recover", "--latest", "--auto"]).ok();
    assert_eq!(turns_in(&session.log()), ["ALPHA", "DELTA"]);
    session.resume();
    play(&mut session, &WORDS[5..]);
    session.exit();
    assert_eq!(turns_in(&session.log()), ["ALPHA", "DELTA", "FOXTROT"]);
}
