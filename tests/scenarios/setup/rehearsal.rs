//! The made-up sessions of `install` and `demo`.

use crate::support::{Sandbox, files_under};

#[test]
fn install_proves_each_clients_hooks_and_leaves_no_trace_of_it() {
    let home = Sandbox::new();
    home.set_var("WRAPUP_DISABLE", "1");
    for client in ["claude", "codex", "gemini"] {
        let report = home.wrapup(&["install", "--client", client, "--json"]).json();
        assert_eq!(report["self_test"].as_array().unwrap().len(), 3, "{report:#}");
    }
    assert!(home.logs().is_empty() && files_under(&home.home.join("tmp")).is_empty());

    home.unset_var("WRAPUP_DISABLE");
    let promised = home.wrapup(&["install", "--json"]).json()["logs"].take();
    let mut session = home.start_session("first");
    session.work("Fix the rounding", "src/invoice.rs", "Fixed.");
    session.exit();
    assert!(home.logs()[0].starts_with(promised.as_str().unwrap()));
}

#[test]
fn the_demo_shows_a_log_a_crash_and_its_recovery_and_keeps_nothing() {
    let home = Sandbox::new();
    let before = files_under(&home.home);

    let demo = home.wrapup(&["demo", "--json"]).json();

    let has =
        |pointer: &str, text: &str| demo.pointer(pointer).unwrap().as_str().unwrap().contains(text);
    assert!(
        has("/log", "3fa91c2") && has("/after_exit/briefing", "Should credit notes"),
        "{demo:#}"
    );
    assert!(
        !has("/checkpoint", "tests/refunds.rs") && has("/recovered_log", "tests/refunds.rs"),
        "{demo:#}"
    );
    assert!(has("/after_crash/banner", "recovered a crashed session"), "{demo:#}");
    assert!(home.wrapup(&["demo"]).ok().contains("## Where It Stopped"));
    assert_eq!(files_under(&home.home), before);
}
