//! Committing and pushing, with real git and a bare remote.

use super::{bare_remote, past_session, recovered, script, sweep, verdict};
use crate::support::{CommandOutput, Sandbox, read};

const FIRST: &str = "logs/session/2026/03/2026-03-04-session-01.md";

fn keep_logs_in_the_repository(home: &Sandbox) {
    home.wrapup(&["init", "--logs", "logs"]).ok();
    home.configure("[sweep]\ncommit = true");
}

fn repository() -> (Sandbox, String) {
    let home = Sandbox::new();
    home.git_init();
    let remote = bare_remote(&home);
    home.git(&["remote", "add", "origin", &remote]);
    home.git(&["push", "-qu", "origin", "main"]);
    keep_logs_in_the_repository(&home);
    (home, remote)
}

fn clone_of(remote: &str) -> Sandbox {
    let home = Sandbox::new();
    home.git(&["clone", "-q", remote, "."]);
    keep_logs_in_the_repository(&home);
    home
}

fn pushed(home: &Sandbox, remote: &str) -> Vec<String> {
    home.git(&["-C", remote, "ls-tree", "-r", "--name-only", "main"])
        .lines()
        .map(String::from)
        .collect()
}

fn work_in_progress(home: &Sandbox) -> [String; 2] {
    [home.git(&["diff"]), home.git(&["diff", "--cached"])]
}

fn start_work(home: &Sandbox) -> [String; 2] {
    home.write("staged.txt", "staged\n");
    home.git(&["add", "staged.txt"]);
    home.write("README.md", "unstaged\n");
    home.write("logs/session/2026/03/mine.md", "untracked\n");
    work_in_progress(home)
}

#[test]
fn exactly_the_new_log_is_pushed_and_the_users_work_stays_as_it_was() {
    let (home, remote) = repository();
    let before = start_work(&home);
    let session = past_session(&home, "one", "Fix the rounding in invoices");

    assert_eq!(sweep(&home, &[])["repositories"][0]["state"], "pushed");

    assert_eq!(pushed(&home, &remote), ["README.md", FIRST]);
    assert_eq!((work_in_progress(&home), verdict(&home, &session)), (before, "recovered".into()));
}

#[test]
fn nothing_is_committed_unless_the_user_turned_it_on() {
    for (config, flags) in [("", &[][..]), ("[sweep]\ncommit = true", &["--no-commit"])] {
        let (home, _) = repository();
        home.configure(config);
        home.write(".wrapup.toml", "[sweep]\ncommit = true");
        past_session(&home, "one", "Fix the rounding in invoices");
        assert_eq!(recovered(&sweep(&home, flags)), 1);
        assert_eq!(home.git(&["rev-list", "--count", "HEAD"]), "1");
    }
}

#[test]
fn a_default_store_is_not_committed_to_a_repository_that_happens_to_hold_it() {
    let home = Sandbox::new();
    home.git_init();
    home.configure("[sweep]\ncommit = true");
    home.git(&["init", "-q", home.home.to_str().unwrap()]);
    past_session(&home, "one", "Fix the rounding in invoices");
    assert_eq!(recovered(&sweep(&home, &[])), 1);
    assert_eq!(home.git(&["-C", "..", "rev-list", "--all"]), "");
}

#[test]
fn a_rejected_push_is_retried_by_the_next_run_without_a_second_log() {
    let (home, remote) = repository();
    let hook = std::path::Path::new(&remote).join("hooks/pre-receive");
    script(hook.clone(), "echo closed for repairs >&2; exit 1");
    let session = past_session(&home, "one", "Fix the rounding in invoices");

    let ran = home.wrapup(&["sweep"]);
    assert!(ran.stderr.contains("closed for repairs"), "{ran:?}");
    assert!(verdict(&home, &session).is_null());
    script(hook, "exit 0");
    assert_eq!(recovered(&sweep(&home, &[])), 0);

    assert_eq!(pushed(&home, &remote), ["README.md", FIRST]);
    assert_eq!((home.logs().len(), verdict(&home, &session)), (1, "recovered".into()));
    assert_eq!(home.git(&["rev-list", "--count", "HEAD"]), "2");
}

#[test]
fn the_users_unpushed_commits_are_never_pushed() {
    for amend in [false, true] {
        let (home, remote) = repository();
        let hook = std::path::Path::new(&remote).join("hooks/pre-receive");
        script(hook.clone(), "exit 1");
        let session = past_session(&home, "one", "Fix the rounding in invoices");
        sweep(&home, &[]);
        script(hook, "exit 0");
        home.write("secret.txt", "not ready");
        home.git(&["add", "secret.txt"]);
        home.git(if amend {
            &["commit", "-q", "--amend", "--no-edit"]
        } else {
            &["commit", "-q", "-m", "Mine"]
        });

        assert!(home.wrapup(&["sweep"]).stderr.contains("unpushed commits of your own"));
        assert_eq!(pushed(&home, &remote), ["README.md"]);
        home.git(&["push", "-q"]);
        sweep(&home, &[]);
        assert_eq!(verdict(&home, &session), "recovered");
    }
}

#[test]
fn the_sweep_stands_back_during_a_merge_or_a_rebase() {
    for operation in ["merge", "rebase"] {
        let (home, remote) = repository();
        for branch in ["a", "b"] {
            home.git(&["checkout", "-qb", branch, "main"]);
            home.write("README.md", branch);
            home.git(&["commit", "-qam", branch]);
        }
        CommandOutput::of(home.command("git").args([operation, "a"]), "").fails(1);
        let (head, before) = (home.git(&["rev-parse", "HEAD"]), work_in_progress(&home));
        past_session(&home, "one", "Fix the rounding in invoices");

        assert!(home.wrapup(&["sweep"]).stderr.contains(&format!("a {operation} is in progress")));

        assert_eq!((home.git(&["rev-parse", "HEAD"]), work_in_progress(&home)), (head, before));
        home.git(&[operation, "--abort"]);
        home.git(&["checkout", "-q", "main"]);
        sweep(&home, &[]);
        let off_main =
            FIRST.replace(".md", &format!("-{}.md", &wrapup::base::hash::token("one")[..8]));
        assert_eq!(pushed(&home, &remote), ["README.md", &off_main]);
    }
}

#[test]
fn two_clones_that_race_for_one_number_both_get_their_log_pushed() {
    let (desktop, remote) = repository();
    let laptop = clone_of(&remote);
    let before = [&desktop, &laptop].map(start_work);
    past_session(&desktop, "one", "Fix the rounding in invoices");
    past_session(&laptop, "two", "Speed up the invoice export please");

    let racers = [&desktop, &laptop]
        .map(|home| CommandOutput::start(home.command("wrapup").args(["sweep", "--json"]), ""));
    let reports = racers.map(|racer| CommandOutput::wait(racer).json());

    assert_eq!(pushed(&desktop, &remote).len(), 3, "{reports:#?}");
    for (report, title) in reports.iter().zip(["rounding", "export"]) {
        assert!(read(report["recovered"][0]["log"].as_str().unwrap().as_ref()).contains(title));
    }
    let second = desktop.git(&[
        "-C",
        &remote,
        "show",
        &format!("main:{}", FIRST.replace("-01.md", "-02.md")),
    ]);
    assert!(second.contains("session: 02\n") && second.contains("(Session 2)"), "{second}");
    assert_eq!([&desktop, &laptop].map(work_in_progress), before);
}

#[test]
fn upstream_changes_to_a_file_in_use_hold_the_push() {
    let (home, remote) = repository();
    let colleague = clone_of(&remote);
    colleague.write("README.md", "theirs\n");
    colleague.git(&["commit", "-qam", "Theirs"]);
    colleague.git(&["push", "-q"]);
    let before = start_work(&home);
    past_session(&home, "one", "Fix the rounding in invoices");

    assert!(home.wrapup(&["sweep"]).stderr.contains("files that you are working on"));
    assert_eq!(work_in_progress(&home), before);

    home.git(&["checkout", "README.md"]);
    sweep(&home, &[]);
    assert_eq!(pushed(&home, &remote), ["README.md", FIRST]);
}

#[test]
fn a_commit_that_a_hook_refuses_leaves_nothing_staged() {
    let (home, _) = repository();
    script(home.project.join(".git/hooks/pre-commit"), "echo found a secret >&2; exit 1");
    past_session(&home, "one", "Fix the rounding in invoices");
    assert!(home.wrapup(&["sweep"]).stderr.contains("found a secret"));
    assert_eq!(home.git(&["diff", "--cached"]), "");
}

#[test]
fn a_remote_that_wants_a_password_is_not_given_one() {
    use std::io::{Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/logs.git", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = stream.write_all(
                b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n",
            );
        }
    });
    let (home, _) = repository();
    let dialog = home.home.join("bin/dialog");
    script(dialog.clone(), ": > ~/asked");
    home.git(&["config", "core.askPass", dialog.to_str().unwrap()]);
    home.git(&["remote", "set-url", "origin", &url]);
    past_session(&home, "one", "Fix the rounding in invoices");

    assert!(home.wrapup(&["sweep"]).stderr.contains("prompts disabled"));
    assert!(!home.home.join("asked").exists());
}
