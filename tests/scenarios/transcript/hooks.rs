//! What a hook says of a turn, before its rows are on disk.

use wrapup::facts::model::Ending;

use super::*;

struct Live<'a> {
    session: Session<'a>,
    follower: Follower,
}

impl<'a> Live<'a> {
    fn new(home: &'a Sandbox) -> Self {
        Self { session: home.session("s1"), follower: Follower::new(Client::Claude) }
    }

    fn read(&mut self) -> Turn {
        self.follower.read(&self.session.transcript)
    }

    fn hook(&mut self, ending: Ending, reply: Option<&str>) -> Turn {
        self.read();
        self.follower.cursor.end_turn(ending, reply, &rules());
        self.follower.cursor.open_turn().unwrap()
    }

    fn stop(&mut self, reply: &str) -> Turn {
        self.hook(Ending::Finished, Some(reply))
    }

    fn replies(&mut self) -> Vec<Vec<String>> {
        self.read();
        self.follower.facts().0.into_iter().map(|turn| turn.replies).collect()
    }
}

#[test]
fn a_reply_from_the_payload_is_not_doubled_when_its_row_lands() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("Which store?");
    let before = live.read();

    let stopped = live.stop("Redis or Postgres?");
    assert_eq!((stopped.ending, stopped.replies.len()), (Ending::Awaiting, 1));
    assert!(stopped.rev > before.rev);
    assert_eq!(live.stop("Redis or Postgres?"), stopped);

    live.session.claude_says("Redis or Postgres?\n");
    live.session.row(json!({"type": "system", "subtype": "turn_duration"}));
    assert_eq!(live.read(), stopped);
    assert_eq!(live.stop("Redis or Postgres?"), stopped);
}

#[test]
fn work_that_lands_after_the_stop_joins_the_turn() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("Fix it");
    live.stop("Fixed.");

    live.session.row(text_row("m1", "Looking.", None));
    live.session.claude_edits("a.rs");
    assert_eq!(live.read().replies, ["Fixed."]);
    live.session.claude_says("Fixed.");

    assert_eq!(shown(&live.read()), ["a.rs"]);
    assert_eq!(live.replies(), [["Fixed."]]);
}

#[test]
fn a_reply_whose_prompt_is_not_on_disk_waits_for_its_own_turn() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("One");
    live.session.claude_says("First.");
    let first = live.stop("First.");

    assert_eq!(live.stop("Second."), first);
    live.session.user_says("Two");
    assert_eq!(live.replies(), [["First."], ["Second."]]);
    live.session.claude_says("Second.");
    assert_eq!(live.replies(), [["First."], ["Second."]]);
}

#[test]
fn two_turns_with_the_same_reply_each_keep_theirs() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    for _ in 0..2 {
        live.session.user_says("continue");
        assert_eq!(live.stop("Done.").replies, ["Done."]);
        live.session.claude_says("Done.");
    }
    live.stop("Done.");
    live.session.user_says("continue");
    live.session.claude_says("Done.");
    assert_eq!(live.replies(), [["Done."]; 3]);
}

#[test]
fn a_reply_whose_row_never_lands_is_kept() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("One");
    live.stop("First.");
    live.session.user_says("Two");
    assert_eq!(live.replies(), [vec!["First."], vec![]]);
}

#[test]
fn a_notification_brings_a_second_reply_even_of_the_same_text() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("Watch the build");
    live.session.claude_says("Still running.");
    live.session.user_says("<task-notification>x</task-notification>");
    live.stop("Still running.");
    live.session.claude_says("Still running.");
    assert_eq!(live.replies(), [["Still running."; 2]]);
}

#[test]
fn an_interruption_or_an_api_error_leaves_last_words_and_no_reply() {
    for ending in [Ending::Interrupted, Ending::ApiError] {
        let home = Sandbox::new();
        let mut live = Live::new(&home);
        live.session.user_says("Fix it");
        live.session.row(text_row("m1", "First I will", None));

        let turn = live.hook(ending, None);

        assert_eq!((turn.ending, turn.replies.len()), (ending, 0));
        assert_eq!(turn.last_words.as_deref(), Some("First I will"));
    }
}

#[test]
fn rows_from_before_a_save_do_not_undo_it_and_work_after_it_does() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("Fix a.rs, then wrap up");
    live.read();
    live.follower.cursor.mark_wrapped();

    live.session.claude_edits("a.rs");
    assert_eq!(live.read().ending, Ending::Wrapped);
    live.session.claude_runs("wrapup save", "Saved.", true);
    let saved = live.stop("The session is saved.");
    assert_eq!(
        (saved.ending, shown(&saved), saved.replies.len()),
        (Ending::Wrapped, vec!["a.rs"], 0)
    );

    live.session.claude_edits("b.rs");
    let turn = live.stop("I fixed b.rs too.");
    assert_eq!((turn.ending, turn.replies.len()), (Ending::Finished, 1));
}

#[test]
fn a_save_from_outside_the_session_costs_no_reply() {
    let home = Sandbox::new();
    let mut live = Live::new(&home);
    live.session.user_says("Fix a.rs");
    live.read();
    live.follower.cursor.mark_wrapped();
    live.session.claude_edits("a.rs");
    live.session.claude_says("Fixed.");
    let finished = live.stop("Fixed.");
    assert_eq!((finished.ending, finished.replies.len()), (Ending::Finished, 1));

    live.follower.cursor.mark_wrapped();
    assert_eq!(live.read(), finished);
}
