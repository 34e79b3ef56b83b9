//! `wrapup note`

use wrapup::log::{Document, Heading, Kind};

use crate::support::Sandbox;

#[test]
fn a_notes_kind_and_section_survive_the_fold() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Remember a few things");
    let notes = [
        ("remember", "decision", Kind::Remember, Heading::Decisions, "- Use Redis"),
        ("methodology", "insight", Kind::Methodology, Heading::Insights, "- Use Redis"),
        ("research", "action", Kind::Research, Heading::Actions, "- [ ] Use Redis"),
        ("other", "question", Kind::Other, Heading::Questions, "- Use Redis"),
    ];
    for (kind, section, ..) in notes {
        session.wrapup(&["note", "--kind", kind, "--section", section, "Use Redis"], "").ok();
    }
    home.wrapup(&["note", "--session", &session.token, "In", "several", "words"]).ok();
    assert!(session.checkpoint_text().contains("- In several words") && home.logs().is_empty());
    session.exit();

    let log = Document::parse(&home.only_log());
    for (.., kind, heading, text) in notes {
        let items: Vec<_> = log.items(heading).map(|item| (item.kind(), &*item.text)).collect();
        assert_eq!(items, [(Some(kind), text)]);
    }
    assert_eq!(log.items(Heading::WorkedOn).next().unwrap().kind(), Some(Kind::Note));
}

#[test]
fn a_note_is_redacted_and_stays_one_item_whatever_it_holds() {
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    let texts = [
        "first\n## Key Decisions\n\n---\n<!-- wrapup turn id=1 -->\n```\nlast",
        "```\n## first\n```\nlast",
        "- first\n- last",
        "# first \x1b[2J `=this` last",
        &format!("first {key} <private>my diary</private> last"),
    ];
    for text in texts {
        let home = Sandbox::new();
        home.wrapup_with_input(&["note", "--body", "-"], text).ok();
        home.wrapup(&["note", "--section", "question", "After it"]).ok();
        let written = home.only_log();
        let log = Document::parse(&written);
        let items: Vec<_> = log.all_items().collect();
        assert_eq!((log.sections.len(), items.len()), (2, 2), "{written}");
        assert!(items[0].text.contains("first") && items[0].text.ends_with("last"), "{written}");
        assert_eq!(items[0].kind(), Some(Kind::Note));
        for gone in [&key, "my diary", "\x1b", "`="] {
            assert!(!written.contains(gone), "{written}");
        }
    }
}

#[test]
fn a_note_counts_as_a_change_for_the_nudge() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Why is the build slow?", "The linker.");
    home.wrapup(&["note", "--session", "a", "The linker is slow"]).ok();
    session.exit();
    home.pass_minutes(11);
    assert!(home.start_session("b").banner().contains("/wrapup last"));
}

#[test]
fn outside_a_session_notes_share_a_log_of_the_day_that_displaces_no_briefing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Rate-limit the login route now", "a.rs", "Done.");
    session.exit();
    let log_of = |text| home.wrapup(&["note", "--json", text]).json()["path"].clone();
    let first = log_of("One");
    assert_eq!(log_of("Two"), first);
    home.pass_minutes(24 * 60);
    assert_ne!(log_of("Three"), first);
    assert_eq!((home.logs().len(), home.checkpoints().len()), (3, 0));
    assert!(!session.log().contains("One"));
    assert!(home.start_session("b").context().contains("Rate-limit the login route now"));
}

#[test]
fn an_empty_note_and_an_excluded_folder_are_refused() {
    let home = Sandbox::new();
    assert!(home.wrapup(&["note", " "]).fails(2).contains("empty"));
    home.configure("exclude = ['~/project']");
    assert!(home.wrapup(&["note", "Secret plans"]).fails(1).contains("excluded"));
    assert!(home.logs().is_empty() && home.checkpoints().is_empty());
}
