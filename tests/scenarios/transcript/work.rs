//! Files, commands, commits and checks.

use wrapup::facts::model::{Outcome, Reference};

use super::*;

pub fn turn_of(play: impl FnOnce(&mut Session)) -> (Turn, SessionState) {
    let mut facts = facts_of(|session| {
        session.user_says("Do it");
        play(session);
    });
    (facts.turns.remove(0), facts.state)
}

fn failing(state: &SessionState) -> Vec<&str> {
    state.failing.iter().map(|command| command.text.as_str()).collect()
}

#[test]
fn only_writes_that_happened_are_changes() {
    let (turn, state) = turn_of(|session| {
        session.claude_uses("Edit", json!({"file_path": "failed.rs"}), "not found", false);
        session.claude_starts("Write", json!({"file_path": "unanswered.rs"}));
        session.claude_runs("grep 'git push' notes 2>/dev/null", "", true);
        session.claude_runs("rm locked.txt", "rm: Permission denied", false);
        session.claude_runs("rm unasked.txt", "This command requires approval", false);
        session.claude_uses("mcp__tracker__get_comment", json!({}), "", true);
        session.claude_edits("/home/dev/.claude/plans/a.md");
        session.claude_edits("/home/dev/config/projects/-home-dev-app/memory/b.md");
    });
    assert!(!turn.changed && !state.changed && turn.files.is_empty(), "{turn:#?}");
    assert!(matches!(turn.references[..], [Reference::Plan(_), Reference::Memory(_)]));
}

#[test]
fn notebooks_shells_services_and_listed_commands_change_things() {
    let mut rules = rules();
    rules.writing_commands = vec!["vault.sh".into(), "deploy".into()];
    for (tool, input) in [
        ("NotebookEdit", json!({"notebook_path": "a.ipynb"})),
        ("Bash", json!({"command": "echo hi > a.txt"})),
        ("PowerShell", json!({"command": "Set-Content a.txt hi"})),
        ("mcp__tracker__createIssue", json!({})),
        ("Bash", json!({"command": "./vault.sh get x"})),
        ("Skill", json!({"skill": "deploy"})),
    ] {
        let facts = facts_under(&rules, |session| {
            session.user_says("Do it");
            session.claude_uses(tool, input.clone(), "", true);
        });
        assert!(facts.turns[0].changed && facts.state.changed, "{tool} {input}");
    }
}

#[test]
fn paths_are_shown_from_their_own_checkout() {
    let home = Sandbox::new();
    std::fs::create_dir(home.project.join(".git")).unwrap();
    let mut session = home.session_in("s1", home.project.join("web"));
    session.user_says("Do it");
    session.claude_runs("cd .. && sed -i s/a/b/ src/a.rs && echo x > /var/tmp/scratch", "", true);
    session.claude_edits("/etc/hosts");
    session.claude_edits("/elsewhere/.claude/worktrees/fix/src/b.rs");
    let facts = whole(&session.transcript);
    let drive = if cfg!(windows) { "C:" } else { "" };
    assert_eq!(shown(&facts.turns[0]), ["src/a.rs", &format!("{drive}/etc/hosts"), "src/b.rs"]);
    assert_eq!(facts.state.uncommitted, ["src/a.rs", "src/b.rs"]);
    assert_eq!(facts.state.checkout.unwrap(), format!("{drive}/elsewhere/.claude/worktrees/fix"));
}

#[test]
fn windows_paths_match_in_any_case_and_with_either_slash() {
    let facts = facts_of(|session| {
        session.cwd = r"D:\Work\App".into();
        session.user_says("Do it");
        session.claude_uses("Edit", json!({"file_path": r"d:\work\app\src\Main.cs"}), "", true);
        session.claude_runs("echo x > docs/a.md", "", true);
    });
    assert_eq!(shown(&facts.turns[0]), ["src/Main.cs", "docs/a.md"]);
}

#[test]
fn a_later_lint_does_not_hide_a_failing_test() {
    let (turn, state) = turn_of(|session| {
        for command in ["cargo test | tail", "cargo test 2>&1 | head -50"] {
            session.claude_runs(command, "test a ... FAILED", true);
        }
        session.claude_runs("cargo clippy", "", true);
        session.claude_edits("a.rs");
    });
    let commands: Vec<_> = turn.commands.iter().map(|it| (it.outcome, it.runs)).collect();
    assert_eq!(commands, [(Outcome::Failed, 2), (Outcome::Passed, 1)]);
    assert_eq!((&*state.not_run_again[0].text, state.checks.len()), ("cargo test", 2));
    assert_eq!(failing(&state), [""; 0]);
    assert_eq!(state.checks[0].changed_since, ["a.rs"]);
}

#[test]
fn a_failure_stands_until_as_much_or_more_passes() {
    for (failed, passed, stands) in [
        ("cargo test", "cargo test one", true),
        ("cargo test", "cargo clippy", true),
        ("cargo test", "cargo test | grep one", true),
        ("cargo test 2>&1 | tail", "cd app && cargo test -q", false),
        ("cargo test one", "cargo test", false),
        ("cargo clippy", "cargo clippy && cargo test", false),
        ("python3 -m unittest", "python3 -m unittest discover -v", false),
        ("python3 -m unittest", "uv run pytest -q tests/", false),
        ("pytest tests/a.py::test_b -x", ".venv/bin/python -m pytest tests/a.py", false),
        ("pytest tests/a.py", "pytest tests/b.py", true),
        ("pytest", "pytest -k one", true),
        ("pytest", "npm test", true),
        ("go test ./pkg/... -run One", "make test", false),
        ("go test ./...", "go test ./pkg", true),
        ("go build ./...", "go test -race -count=1 ./...", false),
        ("npx vitest run", "pnpm run test", false),
        ("npm run test:e2e", "npm run test:unit", true),
        ("cd web && npm test", "cd api && npm test", true),
        ("ruff check .", "mypy .", true),
        ("git push", "ls", false),
        ("cargo test && ./deploy prod", "ls", false),
    ] {
        let (_, state) = turn_of(|session| {
            session.claude_runs(failed, "error: no", false);
            session.claude_runs(passed, "", true);
        });
        assert_eq!(!state.failing.is_empty(), stands, "{failed}, then {passed}");
    }
}

#[test]
fn a_commit_counts_even_when_it_is_quiet_or_its_command_fails_later() {
    let uncommitted_after = |command: &str, output: &str, ok| {
        let (turn, state) = turn_of(|session| {
            session.claude_edits("a.rs");
            session.claude_runs(command, output, ok);
        });
        (turn.commits.len(), state.uncommitted.len())
    };
    assert_eq!(uncommitted_after("git commit -qam Fix", "", true), (1, 0));
    let rejected = "[main 3fa91c2] Fix\n ! [rejected] main";
    assert_eq!(uncommitted_after("git commit -am Fix && git push", rejected, false), (1, 0));
    assert_eq!(uncommitted_after("git commit -am Fix", "error: hook failed", false), (0, 1));
    assert_eq!(uncommitted_after("git log", "[main 3fa91c2] Old", true), (0, 1));
    let trial = "cd $(mktemp -d) && git init && git commit -m init";
    assert_eq!(uncommitted_after(trial, "[main (root-commit) 3fa91c2] init", true), (0, 1));
}

#[test]
fn chores_are_left_out_where_files_show_the_change() {
    let commands = |edits: bool| {
        let (turn, _) = turn_of(|session| {
            for command in ["mkdir -p src && ls src", "git add src", "git add src && git push"] {
                session.claude_runs(command, "", true);
            }
            if edits {
                session.claude_edits("src/a.rs");
            }
        });
        turn.commands.len()
    };
    assert_eq!((commands(true), commands(false)), (1, 3));
}

#[test]
fn only_a_pull_request_that_was_made_is_listed() {
    let (turn, _) = turn_of(|session| {
        session.claude_runs("gh pr view 1", "https://github.com/o/r/pull/1", true);
        session.claude_runs("gh pr create", "exists:\nhttps://github.com/o/r/pull/2", false);
        session.claude_runs("gh pr create --fill", "https://github.com/o/r/pull/3", true);
    });
    assert_eq!(turn.pull_requests, ["https://github.com/o/r/pull/3"]);
}

#[test]
fn a_command_that_the_client_died_in_is_unfinished_and_may_have_changed_things() {
    let (turn, state) = turn_of(|session| {
        session.claude_starts("Bash", json!({"command": "git push"}));
    });
    assert_eq!((turn.commands[0].outcome, state.changed), (Outcome::Unfinished, true));
}

#[test]
fn the_summary_of_a_passing_check_is_redacted_like_any_output() {
    for (output, result) in [
        ("<PRIVATE>\nAll tests passed for Ana\n</private>", ""),
        ("All tests passed with PASSWORD=hunter22", "All tests passed with PASSWORD=[REDACTED]"),
    ] {
        let (turn, _) = turn_of(|session| session.claude_runs("make test", output, true));
        assert_eq!(
            (turn.commands[0].outcome, &*turn.commands[0].result),
            (Outcome::Passed, result)
        );
    }
}
