//! What a session's close learns from git.

use crate::support::{Sandbox, Session};

fn repository() -> Sandbox {
    let home = Sandbox::new();
    home.write("README.md", "# Demo\n");
    git(&home, &["init", "-qb", "main"]);
    commit(&home, "README.md", "Begin");
    home
}

/// Runs git at the sandbox's time, so that hashes are the same in every run.
fn git(home: &Sandbox, args: &[&str]) -> String {
    for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        home.set_var(name, home.now().to_rfc3339());
    }
    home.git(args)
}

fn commit(home: &Sandbox, file: &str, subject: &str) {
    git(home, &["add", file]);
    git(home, &["commit", "-qm", subject]);
}

fn write(home: &Sandbox, file: &str, minutes_ago: i64) {
    home.age_file(&home.write(file, file), minutes_ago);
}

fn generates(home: &Sandbox, session: &mut Session<'_>) {
    session.user_says("Generate the client");
    home.pass_minutes(1);
    write(home, "gen/client.py", 0);
    session.claude_runs("python3 generate.py", "", true);
    session.claude_says("Done.");
    session.stop_hook();
}

fn shown(home: &Sandbox, session: &Session<'_>) -> String {
    let log = home.wrapup(&["show", "--json", &session.token]).json();
    home.masked(log["markdown"].as_str().unwrap())
}

#[test]
fn the_close_says_what_was_committed_and_what_really_is_not() {
    let home = repository();
    write(&home, "from-yesterday.txt", 1440);
    let mut session = home.start_session("a");
    generates(&home, &mut session);
    session.user_says("Fix both, and commit the first");
    for file in ["a.txt", "b.txt", "by-script.txt"] {
        write(&home, file, 0);
    }
    ["a.txt", "b.txt", "tried-and-gone.txt"].iter().for_each(|file| session.claude_edits(file));
    commit(&home, "a.txt", "Fix the first");
    session.claude_runs("git add a.txt && git commit -qm 'Fix the first'", "", true);
    commit(&home, "by-script.txt", "Release with PASSWORD=hunter22");
    session.claude_runs("./release", "", true);
    session.claude_says("Done.");
    session.stop_hook();
    session.user_runs_command("exit", "");
    session.exit();

    insta::assert_snapshot!(shown(&home, &session));
}

#[test]
fn in_a_shared_checkout_it_is_an_inference() {
    let home = repository();
    let (mut first, mut second) = (home.start_session("a"), home.start_session("b"));
    generates(&home, &mut first);
    generates(&home, &mut second);
    first.exit();
    second.exit();
    let mut alone = home.start_session("c");
    generates(&home, &mut alone);
    alone.exit();

    let is_inferred =
        [&first, &second, &alone].map(|it| shown(&home, it).contains("nother session"));
    assert_eq!(is_inferred, [true, true, false]);
}

#[test]
fn a_session_that_only_talked_is_not_given_other_peoples_work() {
    let home = repository();
    let mut session = home.start_session("a");
    session.chat("What is this project?", "A demo.");
    write(&home, "by-hand.txt", 0);
    commit(&home, "by-hand.txt", "By hand");
    write(&home, "also-by-hand.txt", 0);
    session.exit();

    let log = shown(&home, &session);
    assert!(!log.contains("## Files Changed") && !log.contains("## References"), "{log}");
}

#[test]
fn without_an_answer_or_after_a_crash_only_the_transcript_speaks() {
    for crashes in [false, true] {
        let home = repository();
        let mut session = home.start_session("a");
        session.work("Fix it", "a.txt", "Done.");
        if crashes {
            session.kill();
            home.start_session("b");
        } else {
            home.write(".git/index", "damaged");
            session.exit();
        }
        let log = shown(&home, &session);
        assert!(log.contains("No commit followed") && !log.contains("Ended on"), "{log}");
    }
}

#[test]
fn a_commit_that_the_session_dropped_is_neither_its_work_nor_its_title() {
    // Only git can tell what the second one drops, and after a crash only the transcript speaks.
    for (reset, crashes) in [("HEAD~1", false), ("HEAD~1", true), ("start", false)] {
        let home = repository();
        git(&home, &["tag", "start"]);
        home.pass_minutes(1);
        let mut session = home.start_session("a");
        session.user_says("Speed up the importer");
        write(&home, "cache.py", 0);
        commit(&home, "cache.py", "Add a cache");
        session.claude_runs("git commit -qam 'Add a cache'", "", true);
        session.claude_says("Committed.");
        session.stop_hook();
        session.user_says("It is slower, undo that");
        let said = git(&home, &["reset", "--hard", reset]);
        session.claude_runs(&format!("git reset --hard {reset}"), &said, true);
        session.claude_says("Undone.");
        session.stop_hook();
        if crashes {
            session.kill();
            home.start_session("b");
        } else {
            session.exit();
        }

        let log = shown(&home, &session);
        assert!(log.contains("**Speed up the importer**"), "{log}");
        assert!(log.contains("- Dropped commit ") && !log.contains("- Commit "), "{log}");
        assert!(!log.contains("**Done:** Committed") && !log.contains("1 commit"), "{log}");
        assert!(!home.wrapup(&["brief"]).ok().contains("Add a cache"));
    }
}

#[test]
fn undoing_the_users_commit_or_amending_keeps_the_sessions_own() {
    for (is_by_hand, undo) in [
        (true, &["reset", "--hard", "HEAD~1"][..]),
        (true, &["reset", "--soft", "HEAD~1"]),
        (false, &["commit", "-q", "--amend", "--no-edit"]),
    ] {
        let home = repository();
        let mut session = home.start_session("a");
        session.user_says("Do it");
        write(&home, "cache.py", 0);
        commit(&home, "cache.py", "Add a cache");
        session.claude_runs("git commit -qam 'Add a cache'", "", true);
        session.claude_says("Committed.");
        session.stop_hook();
        home.pass_minutes(1);
        if is_by_hand {
            session.exit();
            write(&home, "typo.txt", 0);
            commit(&home, "typo.txt", "By hand");
            home.pass_minutes(1);
            session.resume();
        }
        session.user_says("Fix that");
        session.claude_runs(&format!("git {}", undo.join(" ")), &git(&home, undo), true);
        session.claude_says("Fixed.");
        session.stop_hook();
        session.exit();

        let log = shown(&home, &session);
        assert!(log.contains("**Add a cache**") && log.contains("· 1 commit"), "{undo:?}\n{log}");
    }
}
