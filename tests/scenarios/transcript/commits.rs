//! Which commits a transcript shows, and which files no commit followed.

use super::work::turn_of;

#[test]
fn a_quiet_commit_has_its_subject_and_any_hash_that_was_printed() {
    let heredoc =
        "git add -A && git commit -q -F - <<'END'\nFix a\n\nBody\nEND\ngit log --oneline -2";
    for (command, output, ok, expected) in [
        ("git commit -qm 'Fix a'", "", true, "|Fix a"),
        (heredoc, "3fa91c2 (HEAD -> main) Fix a\n0ddba11 Old", true, "3fa91c2|Fix a"),
        (heredoc, "nothing to commit, working tree clean\n0ddba11 Old", true, ""),
        ("git commit -qm 'Fix a' && git rev-parse --short HEAD", "3fa91c2", true, "3fa91c2|Fix a"),
        ("git commit -qm A && git log -1", "commit 3fa91c2\nAuthor: B\n\n    A", true, "3fa91c2|A"),
        ("git commit -qm \"$M\" && git log --oneline -1", "3fa91c2 Fix a", true, "3fa91c2|Fix a"),
        ("git commit -qm A a && git commit -m B b", "[main 3fa91c2] B", true, "|A 3fa91c2|B"),
        ("git commit -qm A && git push", "To a.example\n ! [rejected] main", false, "|A"),
        ("git commit -qm A", "ruff.....Failed", false, ""),
        ("git commit -qm A 2>&1 | tail -3", "ruff.....Failed", true, ""),
    ] {
        let (turn, _) = turn_of(|session| session.claude_runs(command, output, ok));
        let commits: Vec<_> =
            turn.commits.iter().map(|it| format!("{}|{}", it.sha, it.subject)).collect();
        assert_eq!(commits.join(" "), expected, "{command}");
    }
}

#[test]
fn a_later_listing_gives_a_quiet_commit_its_hash() {
    let (turn, _) = turn_of(|session| {
        session.claude_runs("git commit -qam 'Fix a'", "", true);
        session.claude_runs("git log --oneline", "3fa91c2 Fix a\n0ddba11 Old", true);
    });
    assert_eq!(turn.commits[0].sha, "3fa91c2");
}

#[test]
fn a_commit_clears_only_its_own_files() {
    for (commands, left) in [
        (&["git add src/a.rs && git commit -qm A"][..], "src/b.py docs/c.md"),
        (&["git add src", "git commit -qm A"], "docs/c.md"),
        (&["git add '*.py' docs/*.md", "git commit -qm A"], "src/a.rs"),
        (&["cd src && git add . && git commit -qm A"], "docs/c.md"),
        (&["git commit -qm A -- docs/c.md"], "src/a.rs src/b.py"),
        (&["git add -A", "git reset HEAD docs/c.md", "git commit -qm A"], "docs/c.md"),
        (&["git add -A", "echo x >> src/a.rs", "git commit -qm A"], "src/a.rs"),
        (&["git add $FILES && git commit -qm A"], ""),
        (&["git -C /another/repository commit -qam A"], "src/a.rs src/b.py docs/c.md"),
        (&["git restore src/a.rs", "git checkout -- docs"], "src/b.py"),
        (&["rm src/b.py", "rm -r docs", "rm old.txt"], "src/a.rs old.txt"),
        (&["rm src/*.py", "mv docs/c.md d.md"], "src/a.rs d.md"),
        (&["git commit -qam A", "echo x > t.py && python3 t.py; rm t.py"], ""),
        (&["git commit -qam A", "rm src/a.rs"], "src/a.rs"),
    ] {
        let (_, state) = turn_of(|session| {
            ["src/a.rs", "src/b.py", "docs/c.md"].iter().for_each(|it| session.claude_edits(it));
            commands.iter().for_each(|command| session.claude_runs(command, "", true));
        });
        assert_eq!(state.uncommitted.join(" "), left, "{commands:?}");
    }
}

#[test]
fn a_reset_or_an_amend_drops_commits_unless_the_branch_has_moved() {
    for (commands, dropped, title) in [
        (&["git reset --hard HEAD^"][..], "Two", "One"),
        (&["git reset --soft HEAD~2 && git commit -qm Both"], "One Two", "Both"),
        (&["git reset HEAD~1", "git commit -qam Two"], "", "One"),
        (&["git commit -q --amend -m Second"], "Two", "One"),
        (&["git commit -q --amend --no-edit"], "", "One"),
        (
            &["git reset HEAD~1 -- a.rs", "git reset HEAD~1 a.rs", "git reset --hard HEAD"],
            "",
            "One",
        ),
        (&["git branch side && git reset --hard HEAD~2"], "", "One"),
        (&["git push origin HEAD:side && git reset --hard HEAD~1"], "", "One"),
        (&["git switch main", "git reset --hard HEAD~1"], "", "One"),
        (&["git -C /another/repository reset --hard HEAD~1"], "", "One"),
    ] {
        let (turn, state) = turn_of(|session| {
            session.claude_runs("git commit -qam One && git commit -qam Two", "", true);
            commands.iter().for_each(|command| session.claude_runs(command, "", true));
        });
        let subjects: Vec<_> = turn.dropped_commits.iter().map(|it| it.subject.as_str()).collect();
        assert_eq!(
            (&*subjects.join(" "), state.title.as_deref()),
            (dropped, Some(title)),
            "{commands:?}"
        );
    }
}
