//! Which of the listed sessions a start recovers.

use chrono::TimeDelta;
use wrapup::store::state::sessions::Record;

use crate::support::{Sandbox, Session, read};

fn crashed(mut session: Session<'_>) -> Session<'_> {
    session.start_hook("startup");
    session.work("Fix the rounding", "a.rs", "Fixed.");
    session.kill();
    session
}

#[test]
fn another_projects_crash_waits_a_week_and_is_recovered_into_its_own_store_unannounced() {
    let home = Sandbox::new();
    let elsewhere = home.write("../elsewhere/a.rs", "").parent().unwrap().to_owned();
    crashed(home.session_in("a", elsewhere));
    home.pass(TimeDelta::days(7));
    home.start_session("soon");
    assert!(home.logs().is_empty());
    home.pass_minutes(1);
    assert_eq!(home.start_session("later").banner(), "");
    assert!(
        home.only_log().contains("Fix the rounding") && !home.logs()[0].starts_with(home.store())
    );
}

#[test]
fn a_session_of_another_machine_is_left_until_its_transcript_must_have_expired() {
    let home = Sandbox::new();
    let token = crashed(home.session("a")).token.clone();
    let record = home.wrapup_home.join("state/v1/sessions").join(token);
    let elsewhere = read(&record).replace(r#""machine":""#, r#""machine":"other"#);
    home.write(&record, elsewhere.replace(r#""boot":""#, r#""boot":"other"#));
    home.pass(TimeDelta::days(45));
    home.start_session("soon");
    assert!(home.logs().is_empty());
    home.pass_minutes(1);
    home.start_session("later");
    assert!(home.only_log().contains("Fix the rounding"));
}

#[test]
fn a_crash_in_a_folder_that_is_excluded_since_is_dropped_from_the_list() {
    let home = Sandbox::new();
    let elsewhere = home.write("../elsewhere/a.rs", "").parent().unwrap().to_owned();
    let token = crashed(home.session_in("a", elsewhere)).token.clone();
    home.configure("exclude = ['~/elsewhere']");
    home.pass(TimeDelta::days(8));
    home.start_session("later");
    assert!(home.logs().is_empty() && Record::read(&home.env(), &token).is_none());
}

#[test]
fn a_session_that_one_of_its_two_clients_moved_on_from_stays_open() {
    let home = Sandbox::new();
    let (mut first, mut second) = (home.start_session("a"), home.session("a"));
    first.work("Fix the rounding", "a.rs", "Fixed.");
    second.start_hook("resume");
    second.switch_to("b");
    second.start_hook("clear");
    assert!(home.logs().is_empty());
    first.kill();
    assert!(home.start_session("next").banner().contains("recovered a crashed session"));
}

#[test]
#[cfg(unix)]
fn a_client_that_gives_no_pid_is_the_first_caller_that_is_no_shell() {
    let home = Sandbox::new();
    let (session, mut shell) = (home.session("a"), home.command("sh"));
    shell.args(["-c", "wrapup-session-start --client codex; :"]);
    crate::support::CommandOutput::of(
        &mut shell,
        session.payload("SessionStart", serde_json::json!({})),
    )
    .ok();
    let owners = Record::read(&home.env(), &session.token).unwrap().owners;
    assert_eq!(Vec::from_iter(owners.iter().map(|owner| owner.pid)), [std::process::id()]);
}
