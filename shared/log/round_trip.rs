//! What is written into a log is read back as it was, whatever the text.

use chrono::{Local, TimeZone, Timelike};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::base::text::{no_dataview, one_line, printable};
use crate::facts::model::{
    ChangedFile, Check, Command, Commit, Decision, DecisionKind, Ending, Failure, Outcome,
    Repository, Request, RequestKind, SessionState, Time, Turn,
};

/// Markdown's signs, and wrapup's own wording.
#[rustfmt::skip]
const HOSTILE: &[&str] = &[
    "\n", "\n", "\n\n", " ", "  ", "word", "日本語", "src/**/*.ts", "# ", "## Action Items", "### 09:00 x",
    "---", "===", "```", "~~~", "`", "``", "`a.rs`", "\\", "\\\\", "!", "[", "![a](b)", "[a]: b", "%", "%%",
    "<", "<b>", "<!-- ", " -->", "</details>", "- ", "- [x] ", "> ", "1. ", "|---|", "“", "”", "”.", ": “",
    ", ", " · ", "·", " → passed", " and 2 more", " (your choice, 09:00)", "changed ", "committed ",
    "opened ", "interrupted", "**Reply:**", "**You:**", "_Pasted._", "(no request)", "Not committed: ",
    "<details><summary>On the way: ", "<!-- wrapup turn id=a -->", "\x1b[2J",
];

/// Any text, but for what is changed on purpose: control characters, Dataview's trigger, and white
/// space at the ends of the text and of its lines.
fn text() -> impl Strategy<Value = String> {
    vec(select(HOSTILE), 0..10).prop_map(|parts| {
        let text = no_dataview(printable(&parts.concat()).into_owned());
        let text = text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or("word").to_owned()
    })
}

/// A reply's headings are stored in bold, so it has none here.
fn reply() -> impl Strategy<Value = String> {
    (text(), 0..2_usize)
        .prop_map(|(text, long)| text.replace('#', "#x") + &"\nmore".repeat(long * 20))
}

fn line() -> impl Strategy<Value = String> {
    text().prop_map(|text| one_line(&text))
}

fn lines(most: usize) -> impl Strategy<Value = Vec<String>> {
    vec(line(), 0..=most)
}

fn time() -> Time {
    Local.with_ymd_and_hms(2026, 3, 4, 9, 12, 0).unwrap().to_utc()
}

fn commit() -> impl Strategy<Value = Commit> {
    (select(&["", "3fa91c2"][..]), line())
        .prop_map(|(sha, subject)| Commit { sha: sha.into(), subject })
}

fn command() -> impl Strategy<Value = Command> {
    use Outcome::*;
    (line(), select(&[Passed, Done, Ran, Failed, Unfinished][..]), option::of(line()), 1..3_u32)
        .prop_map(|(text, outcome, result, runs)| Command {
            at: time(),
            text,
            outcome,
            result: result.unwrap_or_default(),
            runs,
        })
}

fn decision() -> impl Strategy<Value = DecisionKind> {
    // Bold text cannot hold its own sign, nor end in a backslash.
    let bold = || line().prop_map(|text| one_line(&(text.replace("**", "") + ".")));
    prop_oneof![
        (line(), bold()).prop_map(|(question, answer)| DecisionKind::Answer { question, answer }),
        line().prop_map(|option| DecisionKind::Choice { option }),
        bold().prop_map(|title| DecisionKind::PlanApproved { title, plan: String::new() }),
        (line(), line()).prop_map(|(path, said)| DecisionKind::Refusal {
            what: format!("editing {path}"),
            said: Some(said)
        }),
    ]
}

fn request() -> impl Strategy<Value = Request> {
    use RequestKind::*;
    let kinds = [
        Typed,
        Pasted,
        Image,
        SlashCommand,
        ShellInput,
        CarriedPlan,
        Scheduled,
        Goal,
        Channel,
        Peer,
        Unrecognized,
        Unprompted,
    ];
    (select(kinds.to_vec()), text()).prop_map(|(kind, text)| {
        let text = match kind {
            Image | Unprompted => String::new(),
            SlashCommand => format!("/review {text}"),
            ShellInput => format!("!{text}"),
            CarriedPlan => text.replace('#', "#x"),
            _ => text.replace('!', "a!"),
        };
        Request { kind, text }
    })
}

fn stored(document: Document) -> Document {
    let mut log = Document::new_log("token", time().date_naive(), Status::AutoSaved);
    log.absorb(vec![Document::parse(&document.to_string())]);
    Document::parse(&log.to_string())
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn what_was_said_in_a_turn(
        request in request(),
        pastes in vec(text(), 0..2),
        follow_ups in vec(text(), 0..3),
        replies in vec(reply(), 0..3),
        last_words in option::of(reply()),
        ending in select(Ending::all().collect::<Vec<_>>()),
    ) {
        let turn = Turn { id: "a".into(), at: time(), request, pastes, follow_ups, replies, last_words, ending, ..Turn::default() };
        let log = stored(evidence::of_turn(&turn));
        let read: Vec<LoggedTurn> = log.logged_turns().collect();
        let expected = LoggedTurn {
            id: turn.id,
            at: Some(time().into()),
            title: read[0].title.clone(),
            request: turn.request,
            pastes: turn.pastes,
            follow_ups: turn.follow_ups,
            replies: turn.replies,
            last_words: turn.last_words,
            ending,
            ..LoggedTurn::default()
        };
        prop_assert_eq!(read, [expected], "{}", log);
    }

    #[test]
    fn what_was_done_in_a_turn(
        (files, commits, pull_requests) in (lines(3), vec(commit(), 0..3), lines(1)),
        (command, decision, rejected) in (command(), decision(), line()),
        explanations in lines(2),
        failures in vec((line(), lines(2), option::of(lines(2)), any::<bool>()), 0..3),
    ) {
        let rejected = format!("running {rejected}");
        let failure = |(command, diagnostics, passed_after, is_repeat)| Failure { command, diagnostics, passed_after, is_repeat };
        let turn = Turn {
            id: "a".into(),
            files: files.iter().map(|path| ChangedFile { path: path.clone(), shown: path.clone() }).collect(),
            commands: vec![command.clone()],
            decisions: vec![Decision { at: time(), kind: decision.clone() }],
            rejected: vec![rejected.clone()],
            failures: failures.into_iter().map(failure).collect(),
            commits, pull_requests, explanations,
            ending: Ending::Finished,
            ..Turn::default()
        };
        let log = stored(evidence::of_turn(&turn));
        let read = log.logged_turns().next().unwrap();
        prop_assert_eq!(
            (read.files, read.commits, read.pull_requests, read.rejected, read.explanations, read.failures, read.ending),
            (files, turn.commits, turn.pull_requests, vec![rejected], turn.explanations, turn.failures, turn.ending),
            "{}", log
        );
        let kinds: Vec<_> = read.decisions.into_iter().map(|decision| decision.kind).collect();
        prop_assert_eq!(kinds, [Some(decision)], "{}", log);
        let Command { text, outcome, result, runs, .. } = command;
        prop_assert_eq!(log.commands().collect::<Vec<_>>(), [LoggedCommand { text, outcome, result, runs }]);
    }

    #[test]
    fn where_a_session_stands(
        checks in vec((command(), lines(6)), 0..3),
        (failing, not_run_again, uncommitted) in (vec(command(), 0..2), vec(command(), 0..2), lines(6)),
        (request, replies) in (request(), vec(reply(), 0..2)),
        left_by_git in option::of(lines(6)),
    ) {
        let checks = checks.into_iter().map(|(command, changed_since)| Check { command, changed_since });
        let now = SessionState { checks: checks.collect(), failing, not_run_again, uncommitted, ..SessionState::default() };
        let last = Turn { rev: 1, request, replies, ending: Ending::Interrupted, ..Turn::default() };
        let mut checkpoint = state::of_session(&now, &last);
        for paths in left_by_git.iter().cycle().take(2) {
            let head = Some(Commit { sha: "3fa91c2".into(), subject: String::new() });
            let (uncommitted, uncommitted_count) = (paths.clone(), paths.len());
            checkpoint.set_repository(&Repository { head, uncommitted, uncommitted_count, ..Repository::default() });
        }
        let failed = |commands: Vec<Command>| {
            let failed = |Command { text, result, .. }| LoggedCommand { text, outcome: Outcome::Failed, result, runs: 1 };
            commands.into_iter().map(failed).collect()
        };
        let check = |Check { command, changed_since }| LoggedCheck {
            command: crate::base::text::head(&command.text, 70).into_owned(),
            outcome: command.outcome,
            at: time().with_timezone(&Local).time().with_second(0).unwrap(),
            changed_since: Paths::of(&changed_since),
        };
        let expected = LoggedState {
            ending: Some(last.ending),
            question: None,
            checks: now.checks.into_iter().map(check).collect(),
            failing: failed(now.failing),
            not_run_again: failed(now.not_run_again),
            uncommitted: Paths::of(left_by_git.as_ref().unwrap_or(&now.uncommitted)),
            from_git: left_by_git.is_some(),
            commit: left_by_git.map(|_| "3fa91c2".to_owned()),
        };
        let log = stored(checkpoint);
        prop_assert_eq!(log.state(), expected, "{}", log);
    }
}
