//! What a hook prints, starts and opens: no more than it must.

use serde_json::{Value, json};

use crate::support::Sandbox;

#[test]
fn each_hook_prints_only_the_fields_of_its_event() {
    let home = Sandbox::new();
    home.configure("a_key = 'that makes a banner'");
    let mut session = home.start_session("a");
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let specific = &session.greeting["hookSpecificOutput"];
    assert_eq!(keys(&session.greeting), ["hookSpecificOutput", "systemMessage"]);
    assert_eq!(keys(specific), ["additionalContext", "hookEventName"]);
    assert_eq!(specific["hookEventName"], "SessionStart");
    session.user_says("Hello");
    session.claude_says("Hi.");
    assert_eq!(session.hook("wrapup-stop", "Stop", json!({"stop_hook_active": true})), Value::Null);
    assert_eq!(session.hook("wrapup-session-end", "SessionEnd", json!({})), Value::Null);
    assert!(session.log().contains("Hello"));
}

/// A child could call a model, fire the hooks again, or keep the client's pipes open.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn no_hook_starts_a_program_but_git_or_reads_every_log_of_a_big_store() {
    use crate::support::{CommandOutput, read};

    let home = Sandbox::new();
    home.git_init();
    let mut first = home.start_session("first");
    first.work("The first work", "a.rs", "Done.");
    first.exit();
    let month = home.store().join("session/2026/02");
    for number in 1..=300 {
        home.write(month.join(format!("2026-02-01-session-{number:02}.md")), "# Old\n");
    }
    // A folder is listed again until its time lies safely in the past.
    home.set_clock("2100-01-01T00:00:00Z");
    drop(home.start_session("warms the hints"));
    let (mut session, trace) = (home.session("a"), home.home.join("trace"));
    for (hook, event) in [
        ("wrapup-session-start", "SessionStart"),
        ("wrapup-stop", "Stop"),
        ("wrapup-session-end", "SessionEnd"),
    ] {
        let mut strace = session.command("strace");
        strace.args(["-f", "-e", "trace=execve,openat,connect", "-o"]).arg(&trace).arg(hook);
        CommandOutput::of(&mut strace, session.payload(event, json!({"source": "startup"}))).ok();
        let calls = read(&trace);
        let count = |part: &str| calls.matches(part).count();
        let is_start = |line: &&str| line.contains("execve(") && !line.contains("ENOENT");
        let children: Vec<&str> = calls.lines().filter(is_start).skip(1).collect();
        assert!(children.iter().all(|child| child.contains("[\"git\", ")), "{hook}: {children:#?}");
        assert!(count("connect(") == 0 && (event != "Stop" || children.is_empty()), "{calls}");
        assert!(count("2026-02-01-session-") <= 32, "{hook}: {calls}");
        session.user_says("More work");
        session.claude_edits("b.rs");
    }
    assert!(session.log().contains("More work"));
}
