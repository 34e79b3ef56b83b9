use crate::support::encodings::{Charset, Encoding};
use wrapup::log::Document;

use super::{files_with, foreign_log, past_session};
use crate::support::{Sandbox, read};

const SECRET: &str = "ACME-7741";
const PATTERN: &str = "[redact]\npatterns = ['ACME-\\d+']\n";

#[test]
fn a_new_pattern_reaches_everything_and_the_session_goes_on_undoubled() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Log in to the server with ACME-7741", "a.rs", "I used ACME-7741.");
    session.exit();
    session.resume();
    session.user_says("Try ACME-7741 again");
    session.claude_plans(&[("Rotate ACME-7741", "pending")]);
    session.claude_runs("cargo test ACME-7741", "error: ACME-7741 refused", false);
    session.wrapup(&["checkpoint", "save", "zoo", "--body", "-"], "Keep ACME-7741").ok();
    session.claude_says("Is ACME-7741 right?");
    session.stop_hook();
    home.write(home.store().join("pause/2026-03-04-x-pause-01.md"), "## Resume With\nACME-7741\n");
    home.write(home.home.join(".wrapup/drafts/note-a.md"), SECRET);
    home.configure(PATTERN);

    let before = files_with(&home, SECRET);
    let planned = home.wrapup(&["redact", "--dry-run", "--json"]).json();
    let listed = ["changed", "states_reset"].map(|key| planned[key].as_array().unwrap().len());
    assert_eq!((listed, files_with(&home, SECRET)), ([before.len() - 1, 1], before));
    home.wrapup(&["redact"]).ok();
    assert_eq!(files_with(&home, SECRET), [] as [std::path::PathBuf; 0]);
    assert!(home.wrapup(&["redact"]).ok().starts_with("No secret found"));

    session.work("Thanks, now the docs", "b.rs", "Written.");
    session.exit();
    let log = session.log();
    assert!(home.checkpoints().is_empty() && files_with(&home, SECRET).is_empty(), "{log}");
    assert_eq!(log.matches("\n### ").count(), 3, "{log}");
    assert_eq!(log.matches("- [ ] Rotate [REDACTED]").count(), 1, "{log}");
    assert!(log.contains(" · 3 turns · ") && !log.contains("Awaiting your answer"), "{log}");
    assert!(Document::parse(&log).turns().all(|turn| turn.is_pristine()));
}

#[test]
fn what_was_stored_with_redaction_off_is_cleaned_by_the_built_in_kinds() {
    let home = Sandbox::new();
    home.configure("[redact]\nenabled = false\n");
    let key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEfakefakefakefakefakefakefakefakefake0123\nMIIEfakefakefakefakefakefakefakefakefake4567\n-----END RSA PRIVATE KEY-----";
    let prompt = format!("Use <private>my\notter</private> and this:\n{key}\nto deploy");
    past_session(&home, "a", &prompt, "a.rs", "Deployed.");
    assert!(home.wrapup(&["redact"]).fails(1).contains("turns redaction off"));
    home.configure("");
    home.wrapup(&["redact"]).ok();
    let log = home.only_log();
    assert!(!log.contains("otter") && !log.contains("fakefake"), "{log}");
    assert!(log.contains("to deploy") && log.matches("> Deployed.").count() == 2, "{log}");
}

#[test]
fn a_leftover_that_a_recapped_log_holds_is_still_proved_kept() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Log in with ACME-7741", "a.rs", "Done.");
    let checkpoint = home.checkpoints().remove(0);
    let leftover = read(&checkpoint);
    session.exit();
    home.write(&checkpoint, leftover);
    home.write(&home.logs()[0], home.only_log().replace("tags:", "recapped: 2026-03-04\ntags:"));
    home.configure(PATTERN);
    home.wrapup(&["redact"]).ok();
    home.age_file(&checkpoint, 600);
    session.resume();
    session.exit();
    assert!(home.checkpoints().is_empty() && home.only_log().contains("with [REDACTED]"));
}

#[test]
fn a_greedy_pattern_spares_the_structure() {
    let home = Sandbox::new();
    past_session(&home, "a", "Look at deadbeef", "a.rs", "Done.");
    let before = Document::parse(&home.only_log());
    home.configure("[redact]\npatterns = ['[0-9a-f]{6,}', '\\d{4}', '#+']\n");
    home.wrapup(&["redact"]).ok();
    let after = Document::parse(&home.only_log());
    assert!(!home.only_log().contains("deadbeef") && after.front.is_valid());
    assert_eq!(after.consumed(), before.consumed());
    assert_eq!(after.front.token(), before.front.token());
    assert_eq!(after.turns().next().unwrap().id(), before.turns().next().unwrap().id());
}

#[test]
fn line_ends_are_kept_and_a_newer_format_is_named_and_left() {
    let home = Sandbox::new();
    let log = foreign_log(&home, "2026-03-01", "## Key Decisions\n\n- Café ACME-7741");
    let (text, encoding) = (read(&log), Encoding { charset: Charset::Utf16Be, crlf: true });
    home.write(&log, encoding.encode(&text));
    let newer = home.write(log.with_file_name("new.md"), "---\nformat: 9\n---\nACME-7741\n");
    home.configure(PATTERN);
    assert!(home.wrapup(&["redact"]).fails(1).contains("new.md: it has format 9"));
    assert!(read(&log).ends_with("- Café [REDACTED]\r\n"));
    assert_eq!(files_with(&home, SECRET), [newer]);
}

#[test]
fn a_secret_in_a_name_is_reported_even_after_its_thread_has_closed() {
    let home = Sandbox::new();
    home.wrapup_with_input(&["pause", "deploy-ACME-7741", "--body", "-"], "Later").ok();
    home.wrapup(&["checkpoint", "save", "rotate ACME-7741"]).ok();
    home.wrapup(&["checkpoint", "save", "acme invoices"]).ok();
    home.configure(PATTERN);
    let said = home.wrapup(&["redact"]).fails(1);
    for name in ["deploy-acme-7741-pause-01.md", "rotate_acme_7741.md"] {
        assert!(said.contains(&format!("{name}: its name matches a pattern")), "{said}");
    }
    assert!(!said.contains("acme_invoices"), "{said}");

    home.wrapup(&["save", "--thread", "--session", home.known("a")]).ok();
    let said = home.wrapup(&["redact"]).fails(1);
    assert!(said.contains("session-01.md: the thread that it closed matches"), "{said}");
}

#[test]
fn no_new_thread_is_named_after_a_secret() {
    let home = Sandbox::new();
    home.configure(PATTERN);
    let ran = home.wrapup_with_input(&["pause", "deploy-ACME-7741", "--body", "-"], "Later");
    assert!(ran.fails(2).contains("holds a secret"));
    assert_eq!(home.wrapup(&["threads", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn a_secret_is_found_though_markdown_escaped_it() {
    for secret in ["Fak3<Otter9", "Fak3`Otter9", "Fak3%%Otter9"] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.work(&format!("Log in with {secret} please"), "a.rs", &format!("Used {secret}."));
        session.exit();
        home.configure(&format!("redact.patterns = ['{secret}']"));
        home.wrapup(&["redact"]).ok();
        assert!(!home.only_log().contains("Otter9"), "{}", home.only_log());
    }
}
