//! wrapup's own doings, and other ways of saving a session, are never work.

use wrapup::facts::model::Ending;

use super::*;

fn wrap_up(session: &mut Session) {
    session.claude_uses("Skill", json!({"skill": "wrapup:wrapup"}), "Launching", true);
    session.claude_runs("git status", "clean", true);
    let draft = json!({"file_path": "/home/dev/.wrapup/drafts/wrapup-s1.md"});
    session.claude_uses("Write", draft, "Created", true);
    session.claude_runs("wrapup save --body ~/.wrapup/drafts/wrapup-s1.md", "Saved", true);
    session.claude_says("The session is saved.");
}

#[test]
fn a_turn_that_only_wraps_up_is_housekeeping_and_leaves_the_state_alone() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("What is in here?");
    session.claude_says("A parser.");
    let before = whole(&session.transcript).state;
    home.pass_minutes(3000);

    for request in ["bye", "OK, let's wrap up for today.", "save session"] {
        session.user_says(request);
        wrap_up(&mut session);
    }
    session.user_runs_command("wrapup", "with a note on the parser's speed");
    wrap_up(&mut session);
    session.user_says("Thanks, good night!");
    session.claude_says("Good night.");
    session.user_runs_command("exit", "");

    let facts = whole(&session.transcript);
    assert!(facts.turns[1..].iter().all(|turn| turn.housekeeping && !turn.changed), "{facts:#?}");
    assert_eq!(
        SessionState { through: None, ..facts.state },
        SessionState { through: None, ..before }
    );
}

#[test]
fn work_and_real_questions_beside_wrapup_stay() {
    let facts = facts_of(|session| {
        session.user_says("thanks");
        session.claude_says("You are welcome.");
        session.user_says("Fix a.rs, then wrap up");
        session.claude_edits("a.rs");
        session.row(text_row("m1", "Fixed. Now I will save.", Some("tool_use")));
        wrap_up(session);
        session.user_says("Why did we drop Redis?");
        session.claude_runs("wrapup search redis", "a log", true);
        session.claude_says("It cost too much.");
        session.user_says("is it all done?");
        session.claude_says("Yes.");
        session.user_runs_command("unpause", "");
        session.claude_edits("b.rs");
    });
    assert!(facts.turns.iter().all(|turn| !turn.housekeeping), "{facts:#?}");
    let fix = &facts.turns[1];
    assert_eq!((shown(fix), fix.ending, fix.commands.len()), (vec!["a.rs"], Ending::Wrapped, 0));
    assert_eq!(
        (fix.replies.len(), fix.last_words.as_deref()),
        (0, Some("Fixed. Now I will save."))
    );
    assert_eq!(facts.turns[2].replies, ["It cost too much."]);
}

#[test]
fn a_save_that_failed_or_only_asked_for_help_wraps_nothing() {
    let facts = facts_of(|session| {
        session.user_says("Explain how saving works");
        session.claude_runs("wrapup save --help", "Usage", true);
        session.claude_runs("wrapup save", "error: no session", false);
        session.claude_says("It folds the checkpoints.");
    });
    assert_eq!((facts.turns[0].ending, facts.turns[0].replies.len()), (Ending::Finished, 1));
}

#[test]
fn the_reply_to_our_stop_hook_is_no_reply_but_that_to_another_is() {
    let replies_after = |feedback: &str| {
        let facts = facts_of(|session| {
            session.user_says("Explain it");
            session.claude_says("It parses.");
            session.row(with(user_row(format!("Stop hook feedback:\n{feedback}")), "isMeta", true));
            session.claude_runs("wrapup note --body ~/.wrapup/drafts/note.md", "Noted", true);
            session.claude_says("Did that.");
        });
        assert_eq!(facts.turns[0].ending, Ending::Finished);
        facts.turns[0].replies.clone()
    };
    assert_eq!(replies_after("Write a note, then run `wrapup note`."), ["It parses."]);
    assert_eq!(replies_after("Run the linter."), ["It parses.", "Did that."]);
}

#[test]
fn a_command_counts_only_if_the_model_answers_or_it_does_something() {
    let facts = facts_of(|session| {
        session.user_runs_command("model", "opus");
        session.user_says("<local-command-stdout>Set model</local-command-stdout>");
        for command in ["ls", "rm old.txt"] {
            session.user_says(&format!("<bash-input>{command}</bash-input>"));
            session.user_says("<bash-stdout></bash-stdout><bash-stderr></bash-stderr>");
        }
    });
    let kept: Vec<_> = facts.turns.iter().filter(|turn| !turn.housekeeping).collect();
    assert_eq!((kept.len(), &*kept[0].request.text), (1, "!rm old.txt"));
    assert_eq!((shown(kept[0]), kept[0].ending), (vec!["old.txt"], Ending::Finished));
}

#[test]
fn a_session_is_saved_by_a_skill_or_a_log_until_more_work_follows() {
    let mut rules = rules();
    rules.saving_skills = vec!["save".into(), "checkpoint".into()];
    let logs = std::path::absolute("/vault/logs").unwrap();
    rules.logs_folders = vec![logs.clone()];
    let saved = |play: &dyn Fn(&mut Session)| {
        let facts = facts_under(&rules, |session| {
            session.user_says("Fix it");
            session.claude_edits("a.rs");
            play(session);
        });
        facts.state.saved_by_skill
    };
    let skill = |session: &mut Session| {
        session.user_runs_command("team:save", "");
        session.claude_edits("NOTES.md");
        session.user_says("What did we do?");
    };

    assert!(saved(&skill));
    assert!(saved(&|session| session.claude_uses("Skill", json!({"skill": "save"}), "", true)));
    assert!(saved(&|session| session.claude_edits(logs.join("today.md").to_str().unwrap())));
    assert!(saved(&|session| {
        session.claude_edits("docs/session-logs/today.md");
        session.claude_runs("git commit -am log", "", true);
    }));
    assert!(!saved(&|session| session.user_runs_command("checkpoint", "")));
    assert!(!saved(&|session| session.claude_edits("/vault/logs-old/today.md")));
    assert!(!saved(&|session| {
        skill(session);
        session.claude_edits("b.rs");
    }));
}
