//! The merge's promises, on examples and on generated documents.

use proptest::prelude::*;

use super::*;
use crate::facts::model::{
    Command, Commit, Ending, Outcome, Repository, Request, RequestKind, SessionState, TaskStatus,
    Turn,
};

fn turn(id: &str, rev: u64, request: &str, reply: &str) -> Turn {
    let request = Request { kind: RequestKind::Typed, text: request.to_owned() };
    Turn {
        id: id.to_owned(),
        rev,
        request,
        replies: vec![reply.to_owned()],
        ending: Ending::Finished,
        ..Turn::default()
    }
}

fn checkpoint(turn: &Turn) -> String {
    let mut document = evidence::of_turn(turn);
    document.merge([state::of_session(&SessionState::default(), turn)]);
    document.to_string()
}

fn merged<S: AsRef<str>>(texts: &[S]) -> String {
    let mut log = Document::default();
    log.merge(texts.iter().map(|text| Document::parse(text.as_ref())));
    log.to_string()
}

#[test]
fn an_edited_paragraph_keeps_its_quote_when_a_later_version_comes() {
    for kind in ["state", "turn id=a"] {
        let version = |rev: u8, said: &str| {
            format!(
                "## Where It Stopped\n{said}\n<!-- wrapup {kind} rev={rev} sum={rev} -->\n\n> Why?"
            )
        };
        let texts = [version(1, "Edited"), version(2, "Later")];
        let sources = texts.each_ref().map(|text| Document::parse(text));
        assert_eq!(Document::parse(&merged(&texts)).first_missing(&sources), None, "{kind}");
    }
}

#[test]
fn a_mark_that_lost_its_item_becomes_no_others() {
    let [own, stray] = ["a", "b"].map(|id| format!("<!-- wrapup note id={id} -->"));
    for texts in [
        [format!("## Notes\nOne\n{own}\nTwo\n{stray}"), String::new()],
        ["## Notes\nOne".to_owned(), format!("## Notes\n{stray}")],
    ] {
        let (sources, mut log) = (texts.map(|text| Document::parse(&text)), Document::default());
        log.merge(sources.clone());
        let read_back = Document::parse(&log.to_string());
        assert_eq!((read_back.first_missing(&sources), &read_back), (None, &log));
    }
}

#[test]
fn a_second_continue_is_a_second_turn_and_a_repeat_is_not() {
    let [first, second] = [turn("a", 1, "continue", "Done."), turn("b", 2, "continue", "Done.")]
        .map(|turn| checkpoint(&turn));
    assert_eq!(Document::parse(&merged(&[&first, &second, &first])).turns().count(), 2);
}

#[test]
fn the_later_version_of_a_turn_wins_in_either_order() {
    let [early, late] =
        [turn("a", 1, "Go", "Early."), turn("a", 2, "Go", "Late.")].map(|turn| checkpoint(&turn));
    for log in [merged(&[&early, &late]), merged(&[&late, &early])] {
        assert!(log.contains("Late.") && !log.contains("Early."), "{log}");
    }
}

#[test]
fn edits_outlive_later_versions() {
    let early = checkpoint(&turn("a", 1, "Go", "Early."));
    let edited = early.replace("### 00", "### My 00").replace("Finished.", "Finished, I hope.");
    let log = merged(&[edited, checkpoint(&turn("a", 2, "Go", "Late."))]);
    assert!(log.contains("Late.") && log.contains("Finished, I hope."), "{log}");
    let annotated = format!("{early}\nMy own remark.\n");
    assert_eq!(merged(&[&annotated, &early]).matches("My own remark.").count(), 1);
    assert!(
        merged(&[annotated, checkpoint(&turn("a", 2, "Go", "Late."))]).contains("My own remark.")
    );
}

#[test]
fn a_tasks_latest_state_wins() {
    let log = merged(&[
        "## Action Items\n- [ ] Oil 📅 2026-03-09\n- [x] Paint\n- [ ] Rent 📅 2026-03-01",
        "## next steps\n- [x] Oil\n- [ ] Paint\n- [ ] Rent 📅 2026-04-01",
    ]);
    let expected = "## Action Items\n\n- [x] Oil 📅 2026-03-09\n- [ ] Paint\n- [ ] Rent 📅 2026-03-01\n- [ ] Rent 📅 2026-04-01\n";
    assert_eq!(log, expected);
}

#[test]
fn a_task_that_someone_indented_is_not_doubled() {
    let log = merged(&["## Action Items\n  - [ ] Oil", "## Action Items\n- [x] Oil"]);
    assert_eq!(log, "## Action Items\n\n- [x] Oil\n");
}

#[test]
fn ticking_a_task_keeps_its_details() {
    let log = merged(&["## Action Items\n- [ ] Oil\n  - the hinge", "## Action Items\n- [x] Oil"]);
    assert_eq!(log, "## Action Items\n\n- [x] Oil\n  - the hinge\n");
}

#[test]
fn a_repeated_command_appears_once_unless_someone_wrote_on_it() {
    let run = |runs, outcome| {
        let command = Command {
            at: Default::default(),
            text: "make".into(),
            outcome,
            result: "out".into(),
            runs,
        };
        evidence::of_turn(&Turn { commands: vec![command], ..turn("a", 1, "Go", "Done.") })
            .to_string()
    };
    let (first, second) = (run(1, Outcome::Failed), run(2, Outcome::Passed));
    assert!(merged(&[&first, &second]).ends_with("Outputs\n\n- `make` ×2 → passed: `out`\n"));
    assert!(merged(&[first.replace("`out`", "`out` flaky!"), second]).contains("flaky!"));
}

#[test]
fn verification_notices_each_lost_item() {
    let source = Document::parse(&format!(
        "Intro.\n\n{}\n## Mine\n\n- one\n- [ ] two\n",
        checkpoint(&turn("a", 5, "Go", "Done."))
    ));
    let log = merged(&[source.to_string()]);
    assert_eq!(Document::parse(&log).first_missing([&source]), None);
    for lost in ["Intro.", "- one", "- [ ] two", "id=a"] {
        assert!(
            Document::parse(&log.replace(lost, "")).first_missing([&source]).is_some(),
            "{lost}"
        );
    }
    let older = Document::parse(&checkpoint(&turn("a", 4, "Go", "Started.")));
    assert!(
        older
            .first_missing([&Document::parse(&checkpoint(&turn("a", 5, "Go", "Done.")))])
            .is_some()
    );
}

/// A log of these checkpoints, which it must prove kept.
fn folded(mut log: Document, checkpoints: &[String]) -> Document {
    let sources: Vec<Document> = checkpoints.iter().map(|text| Document::parse(text)).collect();
    log.absorb(sources.clone());
    log.tidy_actions();
    let log = Document::parse(&log.to_string());
    assert_eq!(log.first_missing(&sources), None, "{log}");
    log
}

fn new_log() -> Document {
    Document::new_log("token", Default::default(), Status::AutoSaved)
}

#[test]
fn a_commit_subject_in_an_older_log_names_no_changed_file() {
    let item =
        Item::plain("### 09:00 Go\n\nChanged `a` · committed `3fa91c2` Footer · changed `b` link");
    assert_eq!(LoggedTurn::read(&item).files, ["a"]);
}

#[test]
fn a_quiet_commit_counts_once_when_git_gives_its_hash() {
    let commit = |sha: &str| Commit { sha: sha.into(), subject: "Fix".into() };
    let quiet = checkpoint(&Turn { commits: vec![commit("")], ..turn("a", 1, "Go", "Done.") });
    let mut last = Document::parse(&checkpoint(&turn("b", 2, "More", "Done.")));
    let commits = vec![commit("3fa91c2"), commit("77aa0b1")];
    last.set_repository(&Repository { commits: commits.clone(), ..Repository::default() });
    let log = folded(new_log(), &[quiet, last.to_string()]);
    assert_eq!(log.commits().collect::<Vec<_>>(), commits);
}

#[test]
fn action_items_keep_a_persons_tick_and_not_the_models() {
    let with = |id, rev, tasks: &[(&str, TaskStatus)]| {
        let task = |&(text, status): &(&str, _)| crate::facts::model::Task {
            text: text.into(),
            status,
            stale: false,
            is_repeat: false,
        };
        checkpoint(&Turn {
            tasks: tasks.iter().map(task).collect(),
            ..turn(id, rev, "Go", "Done.")
        })
    };
    let first = with("a", 1, &["Oil", "Paint", "Sand"].map(|text| (text, TaskStatus::Pending)));
    let second = with("b", 2, &[("Oil", TaskStatus::Completed)]);
    let log = folded(new_log(), &[first.replace("[ ] Paint", "[x] Paint"), second]);
    let listed: Vec<_> = log.items(Heading::Actions).map(|item| item.text.as_str()).collect();
    assert_eq!(listed, ["- [x] Paint", "- [ ] Sand"]);
    assert!(log.tasks().any(|task| task.text == "Oil" && !task.is_open()));
}

#[test]
fn a_word_removed_by_hand_does_not_return_with_a_resume() {
    let command = Command {
        at: Default::default(),
        text: "test --key zqotter7".into(),
        outcome: Outcome::Failed,
        result: String::new(),
        runs: 1,
    };
    let now = SessionState { failing: vec![command.clone()], ..SessionState::default() };
    let captured = |turn: &Turn| {
        let mut document = evidence::of_turn(turn);
        document.merge([state::of_session(&now, turn)]);
        document.front.raw.set_text("title", "Use zqotter7");
        document.front.set_started(Default::default());
        document.front.set_ended(Default::default());
        document.to_string()
    };
    let first = Turn { commands: vec![command], ..turn("a", 1, "Use zqotter7", "Keep zqotter7?") };
    let edited = folded(new_log(), &[captured(&first)]).to_string().replace("zqotter7", "xxx");
    let mut log = Document::parse(&edited);
    for (id, rev) in [("b", 2), ("c", 3)] {
        let in_reply_to = Some("Keep zqotter7?".to_owned());
        log = folded(log, &[captured(&Turn { in_reply_to, ..turn(id, rev, "yes", "Done.") })]);
        assert!(!log.to_string().contains("zqotter7"), "{log}");
    }
    let mut later_part = [Document::parse(&captured(&turn("d", 4, "More", "Done.")))];
    keep_removed_out(&[&log], &mut later_part);
    assert!(!later_part[0].to_string().contains("zqotter7"), "{}", later_part[0]);
    assert_eq!(log.title().as_deref(), Some("Use xxx"));
    assert_eq!(log.state().failing[0].text, "test --key [removed]");
}

#[test]
fn neither_a_fold_nor_an_excerpt_cuts_a_table() {
    let rows: String = (0..40).map(|row| format!("| q{row} | {row} |\n")).collect();
    for before in ["", "Here they are.\n", "Here they are.\n\n"] {
        let reply = format!("{before}| Name | Speed |\n|---|---|\n{rows}");
        let text = checkpoint(&turn("a", 1, "Compare", &reply));
        assert_eq!(
            (text.matches("| Name |").count(), text.matches("| q39 |").count()),
            (1, 1),
            "{text}"
        );
        assert!(
            text.contains(&escape::quote(&escape::pieces(&rows, escape::Headings::Bold))),
            "{text}"
        );
    }
}

#[test]
fn where_it_stopped_fits_25_lines_and_ends_as_the_reply_does() {
    let reply = format!("Start.\n\n{}\nShall I go on?", "- point\n".repeat(80));
    let last = Turn { ending: Ending::Awaiting, ..turn("a", 1, "Go", &reply) };
    let text = state::of_session(&SessionState::default(), &last).to_string();
    let (stopped, questions) = text.split_once("## Open Questions").unwrap();
    assert!(
        stopped.lines().count() <= 25
            && stopped.contains("Start.")
            && stopped.contains("Shall I go on?"),
        "{text}"
    );
    assert!(questions.contains("- Shall I go on?"));
}

/// Lines as people, models and other tools write them; `@` stands for a word.
const LINES: [&str; 22] = [
    "",
    "",
    "@ in prose",
    "- @",
    "* @",
    "1. @",
    "  - @ nested",
    "    @ indented",
    "- [ ] @",
    "- [x] @",
    "> @",
    "```",
    "~~~ @",
    "## Key Decisions",
    "## decisions",
    "## Action Items",
    "## @",
    "### @",
    "#### @",
    "# @",
    "---",
    "<!-- @ -->",
];

fn documents() -> impl Strategy<Value = Vec<String>> {
    let line = (prop::sample::select(&LINES[..]), 0..12)
        .prop_map(|(line, word)| line.replace('@', &format!("w{word}w")));
    let written = prop::collection::vec(line, 0..16)
        .prop_map(|lines| format!("---\nformat: 1\n---\n{}", lines.join("\n")));
    let captured = (0..3_u64, 1..4_u64).prop_map(|(id, rev)| {
        checkpoint(&turn(&format!("t{id}"), rev * 3 + id, "Go", &format!("r{rev}")))
    });
    prop::collection::vec(prop_oneof![3 => written, 1 => captured], 1..5)
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn nothing_unique_is_lost(texts in documents()) {
        let log = merged(&texts);
        for word in (0..12).map(|word| format!("w{word}w")) {
            prop_assert_eq!(texts.iter().any(|text| text.contains(&word)), log.contains(&word), "{}", log);
        }
        let sources: Vec<_> = texts.iter().map(|text| Document::parse(text)).collect();
        prop_assert_eq!(Document::parse(&log).first_missing(&sources), None, "{}", log);
    }

    #[test]
    fn merging_twice_changes_nothing(texts in documents()) {
        let once = merged(&texts);
        let mut twice = Document::parse(&once);
        twice.merge(texts.iter().map(|text| Document::parse(text)));
        prop_assert_eq!(twice.to_string(), once);
    }
}

#[test]
fn a_turn_edited_into_the_words_of_its_next_version_outlasts_the_one_after() {
    let version = |words: &str, rev| {
        let mark = Mark { id: Some("a".into()), rev, ..Mark::of(Kind::Turn) };
        Item::generated(format!("### 08:05 {words}"), mark)
    };
    let edited = Item { text: version("Beans", 2).text, ..version("Benas", 1) };
    let sources = [edited, version("Beans", 2), version("Leeks", 3)].map(|item| {
        let mut source = Document::default();
        source.push(Heading::WorkedOn, item);
        source
    });
    let mut log = Document::default();
    log.merge(sources.clone());
    let texts: Vec<_> = log.all_items().map(|item| item.text.as_str()).collect();
    assert_eq!(texts, ["### 08:05 Leeks", "### 08:05 Beans"]);
    assert_eq!(log.first_missing(&sources), None);
}

#[test]
fn a_new_sign_drops_only_the_remark_that_ends_the_task_s_own_line() {
    let ticked = |bullet| task::with_sign(bullet, 'x');
    assert_eq!(ticked("- [ ] Tune _(in progress)_\n  Why"), "- [x] Tune\n  Why");
    assert_eq!(ticked("- [ ] Tune\n _(possibly stale)_"), "- [x] Tune\n _(possibly stale)_");
}

#[test]
fn a_turn_whose_heading_was_emptied_does_not_run_into_the_block_before_it() {
    let whole = "### One\n\n### Two\n<!-- wrapup turn id=9365745b07e7 -->\n";
    let emptied = "### \n<!-- wrapup turn id=9365745b07e7 sum=3 -->\n> Done.\n";
    let sources = [whole, emptied].map(Document::parse);
    let mut log = Document::default();
    log.merge(sources.clone());
    assert_eq!(Document::parse(&log.to_string()).first_missing(&sources), None, "{log}");
}
