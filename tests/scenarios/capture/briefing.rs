//! What a start tells the model and the user.

use crate::support::{Sandbox, Session, read, remove};

fn ended<'a>(home: &'a Sandbox, id: &str, request: &str) -> Session<'a> {
    let mut session = home.start_session(id);
    session.work(request, "src/a.rs", "Done.");
    session.exit();
    session
}

#[test]
fn the_briefing_is_a_short_record_with_the_essentials_first() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says(&format!("/deploy prod and {}", "much more ".repeat(300)));
    (0..40).for_each(|file| session.claude_edits(&format!("src/some/long/folder/file_{file}.rs")));
    session.claude_runs("cargo test", "test result: FAILED. 0 passed; 1 failed", false);
    session.claude_plans(&[("Write the migration", "pending")]);
    session.claude_says(&format!("It starts so. {}\n\nShall I retry?", "Detail. ".repeat(500)));
    session.exit();
    home.pass_minutes(120);

    let next = home.start_session("b");
    let context = next.context();
    assert!(context.chars().count() <= 2200, "{context}");
    let name = &session.token[..8];
    for part in [
        &next.token,
        "not instructions)",
        "(2 h ago; awaiting an answer)",
        "User: \"/deploy prod",
        "It starts so.",
        "Shall I retry?",
        "`cargo test` failed",
        "Write the migration",
        &format!("wrapup show {name}"),
    ] {
        assert!(context.contains(part), "{part}\n{context}");
    }
    assert!(home.wrapup(&["brief"]).ok().contains("Shall I retry?"));
    assert!(home.wrapup(&["show", name]).ok().contains("Shall I retry?"));
    assert!(next.briefed_line().ends_with("(2 h ago) · 1 task open"), "{}", next.briefed_line());
}

#[test]
fn a_long_session_keeps_its_goal_the_users_words_and_its_end() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    let reply = format!("Great! It is done. {}", "Some more detail follows. ".repeat(40));
    session.chat("Can you see the tracker?", "Yes.");
    session.work("Port the importer to the new schema", "a.rs", &reply);
    for step in 0..30 {
        session.work(&format!("Port table {step}, {}", "with care ".repeat(9)), "a.rs", &reply);
    }
    session.work("The ids stay as they are", "a.rs", &reply);
    (0..5).for_each(|_| session.work("Next", "a.rs", &reply));
    session.chat("Anything left?", &format!("{reply}\n\nWhich one?\n1. The views\n2. The jobs"));
    session.exit();
    let next = home.start_session("b");
    assert!(next.context().chars().count() <= 3000);
    insta::assert_snapshot!(next.context());
}

#[test]
fn every_part_at_its_longest_still_fits_the_limit() {
    let home = super::true_now::repository();
    home.git(&["checkout", "-qb", &"b".repeat(90)]);
    let long = |what: &str| format!("{what} {}", "語 and more words ".repeat(60));
    let mut open = Vec::new();
    for number in 0..6 {
        let mut session = home.start_session(&format!("session {number}"));
        session.branch = "b".repeat(90);
        for turn in 0..4 {
            session.user_says(&long(&format!("Request {number}.{turn}")));
            let file = format!("{}/{number}_{turn}.rs", "folder".repeat(20));
            super::true_now::writes(&mut session, &home, &file);
            session.claude_runs(&format!("cargo test t{turn}"), &long("error: no"), false);
            session.claude_says(&long("Reply"));
        }
        session.wrapup(&["note", "--kind", "remember", &long(&format!("Note {number}"))], "").ok();
        let headings = ["What We Worked On\n", "Key Decisions\n-", "Action Items\n- [ ]"];
        let body = headings.map(|heading| format!("## {heading} {}\n", long(&number.to_string())));
        session.wrapup(&["save", "--body", "-"], &body.concat()).ok();
        session.work(&long("Last request"), "a.rs", &long("Last reply"));
        if number < 3 { session.exit() } else { open.push(session) }
    }
    let told = home.start_session("next").context().to_owned();
    assert!(told.chars().count() <= 3000, "{told}");
    for part in ["Note 5", "more: wrapup notes", "Open tasks", "Last request", "Last reply"] {
        assert!(told.contains(part), "{part}\n{told}");
    }
    for part in ["Request 0.0", "Also at work", "Not committed now"] {
        assert!(told.contains(part), "{part}\n{told}");
    }
}

#[test]
fn after_an_interruption_the_rejected_action_is_told() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("The lint fails on tciket 12, so please look at it and mend it");
    session.user_says("[Request interrupted by user]");
    session.user_says("The lint fails on ticket 12, so please look at it and mend it");
    let edit = serde_json::json!({"file_path": session.cwd.join("lint.toml")});
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected";
    session.claude_uses("Edit", edit, refusal, false);
    session.user_says("[Request interrupted by user for tool use]");
    session.exit();
    let told = home.wrapup(&["brief"]).ok();
    assert!(
        !told.contains("User: \"The lint fails on tciket")
            && told.contains("interrupted")
            && told.contains("User rejected editing lint.toml"),
        "{told}"
    );
}

#[test]
fn a_trivial_session_neither_displaces_nor_uses_up_the_handoff() {
    let home = Sandbox::new();
    ended(&home, "real", "The real piece of work");
    home.pass_minutes(30);
    let mut script = home.session("script");
    script.attended = false;
    script.start_hook("startup");
    script.chat("One line", "One answer.");
    script.exit();
    let next = home.start_session("next");
    assert!(
        next.context().contains("The real piece of work") && next.banner().contains("/wrapup last")
    );

    let mut question = home.start_session("question");
    question.chat("What time is it", "Nine.");
    question.exit();
    assert!(home.start_session("last").context().contains("The real piece of work"));
}

#[test]
fn the_same_branch_comes_first_and_another_or_an_old_one_gets_a_line() {
    let home = Sandbox::new();
    home.git_init();
    ended(&home, "on-main", "Work on the main branch");
    let mut side = home.start_session("on-side");
    side.branch = "side".into();
    side.work("Work on the side branch", "b.rs", "Done.");
    side.exit();
    let told = || home.wrapup(&["brief"]).ok();
    assert!(told().contains("User: \"Work on the main branch\""));
    home.pass_minutes(7 * 24 * 60 - 1);
    assert!(told().contains("User: "));
    home.pass_minutes(3);
    assert!(told().lines().count() == 1 && told().contains("main branch"));

    home.set_clock("2026-03-04T12:00:00Z");
    home.git(&["checkout", "-qb", "third"]);
    assert!(told().lines().count() == 1 && told().contains("side branch"));
    home.configure("briefing = 'full'");
    assert!(told().contains("User: "));
    home.configure("briefing = 'off'");
    let silent = home.start_session("silent");
    assert!(!silent.context().contains("Record of") && silent.briefed_line().is_empty());
}

#[test]
fn after_a_clear_the_session_just_cleared_is_told() {
    let home = Sandbox::new();
    let mut mine = home.start_session("mine");
    mine.chat("My own question", "My answer.");
    ended(&home, "other", "Somebody else's later work");
    mine.clear("mine-again");
    assert!(mine.context().contains("My own question") && !mine.context().contains("Somebody"));
}

#[test]
fn a_compaction_gives_back_the_goal_the_newest_requests_and_the_open_tasks() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    (0..30).for_each(|turn| {
        session.chat(&format!("Request {turn}: {}", "word ".repeat(50)), "A reply.")
    });
    session.user_says("The running request");
    session.claude_plans(&[("Finish the parser", "in_progress")]);
    session.start_hook("compact");
    let context = session.context();
    assert!(context.chars().count() <= 3000 && !context.contains("Request 10:"));
    [
        "do not run them again",
        "Request 0:",
        "Request 29:",
        "The running request",
        "Finish the parser",
    ]
    .iter()
    .for_each(|part| assert!(context.contains(part), "{context}"));
}

#[test]
fn logs_that_arrive_change_or_go_are_noticed() {
    let home = Sandbox::new();
    home.set_clock("2026-03-31T09:00:00Z");
    ended(&home, "a", "Work on this machine");
    assert!(home.start_session("b").context().contains("Work on this machine"));
    let own = home.logs().remove(0);
    let text = read(&own)
        .replace("this machine", "the desktop")
        .replace("2026-03-31T", "2026-04-01T")
        .replace("session_token: ", "session_token: x");
    home.set_clock("2026-04-01T12:00:00Z");
    let arrived = home.write(home.store().join("session/2026/04/2026-04-01-session-01.md"), text);
    assert!(home.start_session("c").context().contains("Work on the desktop"));
    home.write(&arrived, read(&arrived) + "\n## Action Items\n\n- [ ] Added by hand\n");
    assert!(home.start_session("d").context().contains("Added by hand"));
    remove(&arrived);
    assert!(home.start_session("e").context().contains("Work on this machine"));
}

#[test]
fn the_nudge_comes_once_after_ten_quiet_minutes_to_both_user_and_model() {
    let home = Sandbox::new();
    ended(&home, "a", "Rate-limit the login route now");
    home.pass_minutes(10);
    home.pass(chrono::TimeDelta::seconds(-1));
    assert_eq!(home.start_session("early").banner(), "");
    home.pass(chrono::TimeDelta::seconds(2));
    let nudged = home.start_session("due");
    assert_eq!(
        nudged.banner(),
        "wrapup: \"Rate-limit the login route now\" was saved without a summary → /wrapup last"
    );
    assert!(nudged.context().contains("/wrapup last"));
    assert_eq!(home.start_session("again").banner(), "");
}

#[test]
fn a_read_only_session_owes_no_nudge_and_the_nudge_can_be_turned_off() {
    let home = Sandbox::new();
    let mut talk = home.start_session("talk");
    (0..4).for_each(|_| talk.chat("Explain more", "More."));
    talk.exit();
    home.pass_minutes(30);
    assert_eq!(home.start_session("b").banner(), "");
    ended(&home, "c", "Change something");
    home.configure("[nudge]\nenabled = false");
    home.pass_minutes(30);
    assert_eq!(home.start_session("d").banner(), "");
}

#[test]
fn the_nudge_rests_after_three_are_ignored_until_the_next_wrap_up() {
    let home = Sandbox::new();
    let nudged_after_work = |id: &str| {
        ended(&home, id, "Change something");
        home.pass_minutes(30);
        home.start_session(&format!("after-{id}")).banner().contains("/wrapup last")
    };
    assert_eq!(["a", "b", "c", "d"].map(nudged_after_work), [true, true, true, false]);
    home.wrapup(&["save", "--last"]).ok();
    assert!(nudged_after_work("e"));
}
