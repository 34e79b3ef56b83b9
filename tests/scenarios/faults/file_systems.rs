//! File systems that lack what others have, and a data folder that cannot be written.

use serde_json::json;

use super::strace::{inject, last_trace, traced};
use crate::support::{CommandOutput, Sandbox, Session, files_under, remove};

fn hook(home: &Sandbox, session: &Session<'_>, event: &str, options: &[String]) {
    let program = if event == "Stop" { "wrapup-stop" } else { "wrapup-session-end" };
    let mut hook = traced(home, &session.command(program), options);
    CommandOutput::of(&mut hook, session.payload(event, json!({}))).ok();
}

#[test]
#[ignore = "needs strace"]
fn capture_needs_no_flush_no_hard_link_and_no_exclusive_rename() {
    let lacking = [
        ("fsync,fdatasync", "error=EOPNOTSUPP"),
        ("link,linkat", "error=EPERM"),
        ("renameat2", "error=EINVAL"),
    ];
    let mut options: Vec<_> =
        lacking.iter().flat_map(|(call, how)| inject(call, how, "1+")).collect();
    options.push("--trace=fsync,fdatasync,link,linkat,renameat2".to_owned());
    let home = Sandbox::new();
    for id in ["a", "b"] {
        let mut session = home.start_session(id);
        session.user_says(&format!("Work of {id}"));
        session.claude_says("Done.");
        ["Stop", "SessionEnd"].iter().for_each(|event| hook(&home, &session, event, &options));
        assert!(last_trace(&home).contains("EPERM"), "{}", last_trace(&home));
    }
    super::assert_each_once(&home, &["Work of a", "Work of b"].map(super::turn), "lacking");
}

#[test]
#[ignore = "needs strace"]
fn a_stop_waits_for_the_disk_once_and_an_end_twice() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Hello");
    session.claude_says("Hi.");
    for (event, syncs) in [("Stop", 1), ("SessionEnd", 2)] {
        hook(&home, &session, event, &["--trace=fsync,fdatasync".to_owned()]);
        assert_eq!(last_trace(&home).matches("sync(").count(), syncs, "{}", last_trace(&home));
    }
}

#[test]
#[ignore = "needs a mount namespace"]
fn reading_needs_no_write() {
    let home = crate::released::home_of("format-1");
    let mut running = home.session("running");
    running.user_says("Seen by no hook yet");
    running.claude_edits("a.rs");
    let commands: [&[&str]; 16] = [
        &["list"],
        &["show"],
        &["show", "open"],
        &["show", "running"],
        &["brief"],
        &["status"],
        &["project"],
        &["threads"],
        &["tasks"],
        &["search", "cache"],
        &["digest"],
        &["checkpoint", "list"],
        &["checkpoint", "show", "tide-cache"],
        &["recover", "--list"],
        &["recover", "--uuid", "open", "--print"],
        &["recover", "--orphans", "--dry-run"],
    ];
    for has_state in [true, false] {
        if !has_state {
            remove(&home.wrapup_home.join("state"));
        }
        let before = files_under(&home.wrapup_home);
        for args in commands {
            let ran = read_only(&home, args);
            assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{args:?}");
        }
        assert_eq!(files_under(&home.wrapup_home), before);
    }
}

/// Runs a command for which the home folder is mounted read-only, as a client's sandbox does it.
fn read_only(home: &Sandbox, args: &[&str]) -> CommandOutput {
    let script =
        r#"mount --bind "$0" "$0"; mount -o remount,ro,bind "$0"; PATH=$1; shift; exec "$@""#;
    let inner = home.command("wrapup");
    let path = inner.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, path)| path);
    let mut jail = home.command("unshare");
    jail.env("PATH", std::env::var_os("PATH").unwrap()).args(["-rm", "sh", "-ec", script]);
    jail.arg(&home.home).args(path).arg(inner.get_program()).args(args);
    CommandOutput::of(&mut jail, "")
}
