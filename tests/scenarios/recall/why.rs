use super::{each, past_session};
use crate::support::{Sandbox, Session};

/// Runs git at the sandbox's time.
fn git(home: &Sandbox, args: &[&str]) -> String {
    for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        home.set_var(name, home.now().to_rfc3339());
    }
    home.git(args)
}

fn commit(home: &Sandbox, file: &str, text: &str, subject: &str) -> String {
    home.write(file, text);
    git(home, &["add", "."]);
    git(home, &["commit", "-m", subject])
}

fn repository() -> Sandbox {
    let home = Sandbox::new();
    git(&home, &["init", "-qb", "main"]);
    commit(&home, "src/é login.rs", "first\n", "Begin");
    home.pass_minutes(60);
    home
}

fn commits(home: &Sandbox, session: &mut Session<'_>, text: &str, subject: &str) {
    session.user_says("Commit this");
    session.claude_runs("git commit -am x", &commit(home, FILE, text, subject), true);
    session.claude_says("Committed.");
    session.stop_hook();
    home.pass_minutes(10);
}

const FILE: &str = "src/é login.rs";

/// For each session, how it is known and what was asked.
fn why(home: &Sandbox, target: &str) -> Vec<String> {
    let report = home.wrapup(&["why", "--json", target]).json();
    let told = |s: &serde_json::Value| {
        format!("{}: {}", s["basis"].as_str().unwrap(), each(&s["turns"], "/asked").join(", "))
    };
    report["sessions"].as_array().unwrap().iter().map(told).collect()
}

#[test]
fn a_line_leads_to_the_turn_that_wrote_it_through_amends_and_renames() {
    let home = repository();
    let mut session = home.start_session("a");
    session.work("Limit the tries", FILE, "Five a minute.");
    commits(&home, &mut session, "first\nlimit\n", "Limit logins");
    session.work("Log refusals", FILE, "Logged.");
    session.chat("What time is it?", "Ten.");
    commits(&home, &mut session, "first\nlimit\nlog\n", "Log refusals");
    session.exit();
    assert_eq!(why(&home, &format!("{FILE}:2")), ["commit: Limit the tries"]);
    assert_eq!(why(&home, "HEAD"), ["commit: Log refusals, Commit this"]);
    assert_eq!(why(&home, FILE), ["file: Limit the tries, Log refusals"]);
    assert!(why(&home, &format!("{FILE}:1:7")).is_empty());
    let printed = home.wrapup(&["-C", "src", "why", "é login.rs:2"]).ok();
    assert!(
        printed.contains("Five a minute.") && printed.contains("claude --resume a"),
        "{printed}"
    );
    assert!(!printed.contains("Inference"));

    git(&home, &["commit", "--amend", "--no-edit"]);
    assert_eq!(why(&home, "HEAD"), ["subject: Log refusals, Commit this"]);
    assert!(home.wrapup(&["why", "HEAD"]).ok().contains("Inference"));
    git(&home, &["commit", "--amend", "-m", "Other words"]);
    assert_eq!(why(&home, "HEAD"), ["files-and-time: Log refusals"]);

    git(&home, &["mv", FILE, "auth.rs"]);
    git(&home, &["commit", "-m", "Rename"]);
    assert_eq!(why(&home, "auth.rs:2"), ["commit: Limit the tries"]);
    assert_eq!(why(&home, "auth.rs"), why(&home, FILE));
}

#[test]
fn a_commit_by_hand_is_matched_to_the_work_since_the_one_before() {
    let home = repository();
    for (id, text) in [("one", "first\none\n"), ("two", "first\none\ntwo\n")] {
        past_session(&home, id, &format!("Add {id}"), FILE, "Added.");
        past_session(&home, &format!("{id}-other"), "Something else", "other.rs", "Done.");
        home.pass_minutes(30);
        commit(&home, FILE, text, "wip");
        home.pass_minutes(30);
    }
    past_session(&home, "three", "Add three", FILE, "Added.");
    home.write(FILE, "first\none\ntwo\nthree\n");
    assert_eq!(why(&home, "HEAD~"), ["files-and-time: Add one"]);
    assert_eq!(why(&home, &format!("{FILE}:3")), ["files-and-time: Add two"]);
    assert_eq!(why(&home, &format!("{FILE}:4")), ["files-and-time: Add three"]);

    let mut session = home.start_session("four");
    commits(&home, &mut session, "first\none\ntwo\nthree\n", "Add three");
    assert_eq!(why(&home, "HEAD"), ["commit: Commit this", "files-and-time: Add three"]);
}

#[test]
fn a_line_or_a_function_leads_to_the_one_turn_that_wrote_it() {
    let home = repository();
    let mut session = home.start_session("a");
    let lines =
        ["fn limit_tries() {}", "const WINDOW_SECONDS: u32 = 60;", "fn log(\"refused\") {}"];
    let turns = [
        ("Limit it", "Done."),
        ("Add a window", "`WINDOW_SECONDS` is a minute."),
        ("Log it", "Done."),
    ];
    for (line, (request, reply)) in lines.into_iter().zip(turns) {
        session.user_says(request);
        let edit = serde_json::json!({"file_path": session.cwd.join(FILE), "new_string": line});
        session.claude_uses("Edit", edit, "", true);
        session.claude_says(reply);
        session.stop_hook();
        home.pass_minutes(10);
    }
    commits(&home, &mut session, &format!("first\n{}\n", lines.join("\n")), "Limit logins");
    session.exit();

    assert_eq!(why(&home, &format!("{FILE}:4")), ["commit: Log it"]);
    assert_eq!(why(&home, "limit_tries()"), ["commit: Limit it"]);

    std::fs::write(&session.transcript, "").unwrap();
    assert_eq!(why(&home, &format!("{FILE}:4")), ["commit: Limit it, Add a window, Log it"]);
    let printed = home.wrapup(&["why", "WINDOW_SECONDS"]).ok();
    insta::assert_snapshot!(home.masked(printed.split_once("\n\n").unwrap().1));
}

#[test]
fn a_number_leads_to_the_work_of_its_pull_request() {
    let home = repository();
    let mut session = home.start_session("a");
    for (request, number) in [("Limit the tries", 32), ("Log refusals", 323)] {
        session.work(request, FILE, "Done.");
        session.user_says("Open a PR");
        session.claude_runs(
            "gh pr create",
            &format!("https://git.example/a/b/pull/{number}"),
            true,
        );
        session.claude_says("Opened.");
    }
    session.stop_hook();
    session.exit();
    past_session(&home, "b", "Review #323 for me", "notes.md", "Fine.");

    let expected = ["pull-request: Log refusals, Open a PR", "named: Review #323 for me"];
    assert_eq!(why(&home, "#323"), expected);
    assert_eq!(why(&home, "#32"), ["pull-request: Limit the tries, Open a PR"]);
    assert!(why(&home, "#3").is_empty());
}

#[test]
fn what_names_nothing_is_an_error() {
    let home = repository();
    assert!(home.wrapup(&["why", "nothing.rs"]).fails(1).contains("no file or commit"));
    assert!(home.wrapup(&["why", "--", "--all"]).fails(1).contains("no file or commit"));
    assert!(home.wrapup(&["why", &format!("{FILE}:9")]).fails(1).contains("has only 1 line"));
}

#[test]
fn a_wrap_ups_decision_explains_a_file_only_if_the_session_changed_nothing_else() {
    for (changes_more, expected) in [(false, "Five a minute"), (true, "")] {
        let home = repository();
        let mut session = home.start_session("a");
        session.work("Limit the tries", FILE, "Done.");
        session.chat("What time is it?", "Ten.");
        if changes_more {
            session.work("Fix the footer", "footer.html", "Done.");
        }
        home.write("summary.md", "## Key Decisions\n- Five a minute\n");
        home.wrapup(&["save", "--session", &session.token, "--body", "summary.md"]).ok();

        let report = home.wrapup(&["why", "--json", FILE]).json();
        assert_eq!(each(&report["sessions"][0]["decisions"], "").join(" "), expected);
    }
}
