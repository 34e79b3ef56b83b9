//! What a briefing says of the repository is git's answer at that moment.

use crate::support::{Sandbox, Session};

/// A repository whose commits follow the sandbox's clock.
pub fn repository() -> Sandbox {
    let home = Sandbox::new();
    home.set_var("GIT_COMMITTER_DATE", home.now().to_rfc3339());
    home.git_init();
    home.pass_minutes(1);
    home
}

/// Runs git by hand, a minute later.
pub fn git(home: &Sandbox, args: &[&str]) -> String {
    home.pass_minutes(1);
    home.set_var("GIT_COMMITTER_DATE", home.now().to_rfc3339());
    home.git(args)
}

pub fn commit(home: &Sandbox, subject: &str) {
    git(home, &["add", "-A"]);
    git(home, &["commit", "-qm", subject]);
}

/// The model writes a file, at the sandbox's time.
pub fn writes(session: &mut Session<'_>, home: &Sandbox, file: &str) {
    home.age_file(&home.write(file, home.now().to_string()), 0);
    session.claude_edits(file);
}

/// A session on `limits` that leaves `a.rs` uncommitted, a check failing and a question open.
fn left_open(home: &Sandbox) {
    git(home, &["checkout", "-qb", "limits"]);
    let mut session = home.start_session("a");
    session.branch = "limits".into();
    session.user_says("Limit the logins");
    writes(&mut session, home, "a.rs");
    session.claude_runs("cargo test", "test result: FAILED. 0 passed; 1 failed", false);
    session.claude_runs("gh pr create --fill", "https://github.com/acme/shop/pull/41", true);
    session.claude_says("It is in. Shall I mock the clock?");
    session.stop_hook();
    session.exit();
}

fn brief(home: &Sandbox) -> String {
    home.wrapup(&["brief", "--branch", "limits"]).ok()
}

#[test]
fn a_commit_by_hand_replaces_what_was_uncommitted() {
    let home = repository();
    left_open(&home);
    assert!(brief(&home).contains("Not committed now: a.rs"), "{}", brief(&home));
    commit(&home, "Limit by hand with AKIAIOSFODNN7EXAMPLQ");
    let told = brief(&home);
    assert!(
        told.contains("1 commit since then: \"Limit by hand") && !told.contains("AKIA"),
        "{told}"
    );
    assert!(told.contains("is clean now") && !told.contains("Not committed"), "{told}");
    assert!(!told.contains("after the last check"), "{told}");
}

#[test]
fn a_file_that_is_edited_after_the_last_check_is_named() {
    let home = repository();
    left_open(&home);
    home.pass_minutes(5);
    home.age_file(&home.write("a.rs", "mended by hand"), 0);
    assert!(brief(&home).contains("Changed after the last check: a.rs"), "{}", brief(&home));
    commit(&home, "Mend it");
    assert!(brief(&home).contains("Changed after the last check: a.rs"), "{}", brief(&home));
}

#[test]
fn a_merge_of_any_kind_settles_the_question() {
    let merges: [&[&[&str]]; 4] = [
        &[&["merge", "-q", "limits"]],
        &[&["merge", "-q", "--no-ff", "--no-edit", "limits"]],
        &[&["merge", "-q", "--no-ff", "--no-edit", "limits"], &["branch", "-qd", "limits"]],
        &[&["merge", "-q", "--squash", "limits"], &["commit", "-qm", "Limits (#41)"]],
    ];
    for merge in merges {
        let home = repository();
        left_open(&home);
        commit(&home, "Limit the logins");
        assert!(brief(&home).contains("awaiting an answer") && !brief(&home).contains("merged"));
        git(&home, &["checkout", "-q", "main"]);
        merge.iter().for_each(|step| drop(git(&home, step)));
        for told in
            [brief(&home), home.wrapup(&["brief"]).ok(), home.wrapup(&["branch", "limits"]).ok()]
        {
            assert!(told.contains("merged into main"), "{merge:?}\n{told}");
            assert!(!told.contains("awaiting") && !told.contains("failed"), "{merge:?}\n{told}");
        }
    }
}

#[test]
fn a_branch_without_a_commit_of_its_own_is_not_merged() {
    let home = repository();
    left_open(&home);
    assert!(!brief(&home).contains("merged"));
    git(&home, &["checkout", "-q", "main"]);
    git(&home, &["commit", "-q", "--allow-empty", "-m", "Other work"]);
    git(&home, &["checkout", "-q", "limits"]);
    git(&home, &["merge", "-q", "main"]);
    assert!(!brief(&home).contains("merged") && brief(&home).contains("awaiting"));
}

#[test]
fn a_question_that_was_asked_after_the_merge_stays_open() {
    let home = repository();
    git(&home, &["checkout", "-qb", "limits"]);
    home.write("a.rs", "one");
    commit(&home, "Limit the logins");
    git(&home, &["fetch", "-q", ".", "limits:main"]);
    home.pass_minutes(5);
    let mut session = home.start_session("a");
    session.branch = "limits".into();
    session.chat("Is it live?", "Yes. Shall I announce it?");
    session.exit();
    let told = brief(&home);
    assert!(told.contains("merged into main") && told.contains("awaiting an answer"), "{told}");
}

#[test]
fn a_deleted_branch_is_said_to_be_gone() {
    let home = repository();
    left_open(&home);
    commit(&home, "Try a limit");
    git(&home, &["checkout", "-q", "main"]);
    git(&home, &["branch", "-qD", "limits"]);
    let told = brief(&home);
    assert!(told.contains("limits is now gone") && !told.contains("merged"), "{told}");
}

#[test]
fn a_renamed_branch_keeps_its_history_and_its_old_name_starts_afresh() {
    let home = repository();
    left_open(&home);
    commit(&home, "Try a limit");
    git(&home, &["branch", "-m", "rate"]);
    git(&home, &["branch", "-m", "auth/rate"]);
    let told = home.wrapup(&["brief"]).ok();
    assert!(told.contains("on branch auth/rate") && told.contains("awaiting an answer"), "{told}");
    assert!(told.contains("1 commit since then") && !told.contains("gone"), "{told}");
    for command in [
        &["branch"][..],
        &["list", "--branch"],
        &["search", "logins", "--branch", "auth/rate"],
        &["digest", "--branch"],
    ] {
        assert!(home.wrapup(command).ok().contains("Limit the logins"), "{command:?}");
    }

    git(&home, &["switch", "-qc", "limits"]);
    home.pass_minutes(1);
    let mut session = home.start_session("b");
    session.branch = "limits".into();
    session.work("Cap the uploads", "b.rs", "Capped.");
    session.exit();
    git(&home, &["branch", "-m", "uploads"]);
    for (branch, own) in [("auth/rate", "Limit the logins"), ("uploads", "Cap the uploads")] {
        let listed = home.wrapup(&["list", "--branch", branch]).ok();
        assert!(listed.contains(own) && listed.lines().count() == 1, "{listed}");
    }
}

#[test]
fn without_an_answer_from_git_nothing_is_claimed() {
    let home = repository();
    left_open(&home);
    home.write(".git/config", "[broken");
    let told = brief(&home);
    assert!(told.contains("Limit the logins") && told.contains("It changed: a.rs"), "{told}");
    for claim in ["committed", "clean", "gone", "merged", "since then"] {
        assert!(!told.contains(claim), "{told}");
    }
}
