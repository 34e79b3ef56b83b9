use crate::support::encodings::Charset;

use super::{each, foreign_log};
use crate::support::{Sandbox, Session, read};

fn plans<'a>(home: &'a Sandbox, id: &str, tasks: &[(&str, &str)]) -> Session<'a> {
    let mut session = home.start_session(id);
    session.user_says("Add a rate limit to the login route");
    session.claude_plans(tasks);
    session.claude_edits("src/login.rs");
    session.claude_says("Added a token bucket.");
    session.stop_hook();
    session
}

fn open(home: &Sandbox, field: &str) -> Vec<String> {
    each(&home.wrapup(&["tasks", "--json"]).json()["tasks"], field)
}

#[test]
fn a_ticked_task_leaves_the_list_and_the_briefing() {
    let home = Sandbox::new();
    plans(&home, "a", &[("Start Redis", "pending"), ("Write docs", "pending")]).exit();
    plans(
        &home,
        "b",
        &[("Start Redis", "pending"), ("Write docs", "completed"), ("Ship", "pending")],
    )
    .exit();
    assert_eq!(open(&home, "/text"), ["Start Redis", "Ship"]);
    assert_eq!(home.wrapup(&["tasks", "done", &open(&home, "/id")[0]]).ok(), "Done: Start Redis\n");
    assert!(home.logs().iter().all(|log| read(log).contains("- [x] Start Redis\n")));
    assert!(home.start_session("c").context().contains(": \"Ship\"\n"));
}

#[test]
fn a_tick_in_a_running_session_survives_its_fold() {
    let home = Sandbox::new();
    let mut session = plans(&home, "a", &[("Start Redis", "pending")]);
    home.wrapup(&["tasks", "done", "redis"]).ok();
    session.work("Now the docs", "README.md", "Written.");
    session.exit();
    assert!(session.log().contains("- [x] Start Redis") && open(&home, "/text").is_empty());
}

#[test]
fn a_tick_changes_one_character_and_only_when_it_is_clear_which() {
    let home = Sandbox::new();
    let log = foreign_log(
        &home,
        "2026-03-01",
        "## Next steps\r\n\n\n* [ ] Oil the hinge 📅 2026-03-09  \r\n  - [ ] Buy oil",
    );
    let text = read(&log);
    home.write(&log, Charset::Utf16Le.encode(&text));
    assert!(home.wrapup(&["tasks", "done", "oil"]).fails(2).contains("2 open tasks match"));
    assert!(home.wrapup(&["tasks", "done", "paint"]).fails(1).contains("no open task"));
    home.wrapup(&["tasks", "done", "HINGE"]).ok();
    assert_eq!(
        std::fs::read(&log).unwrap(),
        Charset::Utf8WithBom.encode(&text.replace("* [ ]", "* [x]"))
    );

    let newer = text.replace("tags:", "format: 9\ntags:");
    home.write(&log, &newer);
    assert!(home.wrapup(&["tasks", "done", "hinge"]).fails(1).contains("newer wrapup"));
    assert_eq!(read(&log), newer);
}

#[test]
fn a_paused_threads_tasks_are_listed_and_ticked() {
    let home = Sandbox::new();
    plans(&home, "a", &[("Start Redis", "pending")]).exit();
    let text = "## Action Items\n- [ ] Start Redis\n- [ ] Buy oil\n";
    let snapshot = home.write(home.store().join("pause/2026-03-04-zoo-pause-01.md"), text);
    assert_eq!(open(&home, "/text"), ["Start Redis", "Buy oil"]);
    home.wrapup(&["tasks", "done", "redis"]).ok();
    assert_eq!(read(&snapshot), text.replacen("[ ]", "[x]", 1));
}

#[test]
fn a_thread_stops_offering_a_ticked_task() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Look at the tide table", "a.rs", "Looked.");
    let body = "## Action Items\n- [ ] Fix overflow\n- [ ] Buy oil\n";
    session.wrapup(&["pause", "--body", "-"], body).ok();
    session.exit();
    assert!(home.wrapup(&["threads"]).ok().contains("Fix overflow"));

    home.wrapup(&["tasks", "done", "overflow"]).ok();

    let mut next = home.start_session("b");
    for said in [next.context().to_owned(), next.wrapup(&["resume"], "").ok()] {
        assert!(said.contains("Buy oil") && !said.contains("Fix overflow"), "{said}");
    }
    next.work("Go on with the tide table", "a.rs", "Done.");
    next.wrapup(&["save", "--thread"], "").ok();
    assert_eq!(open(&home, "/text"), ["Buy oil"]);
}
