//! What was asked, answered and decided.

use wrapup::facts::model::{DecisionKind, Ending, Reference, RequestKind, TaskStatus};

use super::*;

const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";

fn decisions(turn: &Turn) -> Vec<DecisionKind> {
    turn.decisions.iter().map(|decision| decision.kind.clone()).collect()
}

#[test]
fn a_turn_says_how_it_ended() {
    let ending = |play: &dyn Fn(&mut Session)| {
        let facts = facts_of(|session| {
            session.user_says("Fix it");
            session.row(text_row("m1", "Looking.", None));
            play(session);
        });
        (facts.turns[0].ending, facts.turns[0].replies.len())
    };
    assert_eq!(ending(&|_| {}), (Ending::Finished, 1));
    assert_eq!(ending(&|session| session.claude_edits("a.rs")), (Ending::CutOff, 0));
    let escape = |session: &mut Session| session.user_says("[Request interrupted by user]");
    assert_eq!(ending(&escape), (Ending::Interrupted, 0));
    let error = with(text_row("m2", "API Error", None), "isApiErrorMessage", true);
    assert_eq!(ending(&|session| session.row(error.clone())), (Ending::ApiError, 0));
    let ask = |session: &mut Session| drop(session.claude_starts("AskUserQuestion", json!({})));
    assert_eq!(ending(&ask), (Ending::Awaiting, 0));
    for (reply, expected) in [
        ("Done.\n\nShall I commit? It is ready.", Ending::Awaiting),
        ("**Which one?**\n\n1. Redis\n2. Postgres", Ending::Awaiting),
        ("Why did it fail? A typo.\n\nIt is fixed.", Ending::Finished),
        ("It now uses `value?` there.", Ending::Finished),
    ] {
        assert_eq!(ending(&|session| session.claude_says(reply)), (expected, 1), "{reply}");
    }
}

#[test]
fn a_message_in_several_rows_is_one_reply() {
    let facts = facts_of(|session| {
        session.user_says("Explain");
        session.row(text_row("m1", "One.", None));
        session.row(text_row("m1", "Two.", Some("end_turn")));
    });
    assert_eq!(facts.turns[0].replies, ["One.\n\nTwo."]);
}

#[test]
fn what_is_typed_in_mid_turn_is_kept_once_however_it_was_recorded() {
    let queue = |operation: &str, content: Option<&str>| json!({"type": "queue-operation", "operation": operation, "content": content});
    let attached = |text: &str| json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}});
    let facts = facts_of(|session| {
        session.user_says("Start");
        for row in [
            queue("enqueue", Some("<task-notification>x")),
            queue("enqueue", Some("only queued")),
            queue("remove", None),
            queue("remove", None),
            queue("enqueue", Some("both")),
            queue("remove", Some("both")),
            attached("both"),
            attached("only attached"),
            queue("enqueue", Some("withdrawn")),
            queue("popAll", None),
            user_row(
                json!([{"type": "tool_result", "tool_use_id": "x"}, {"type": "text", "text": "beside"}]),
            ),
            queue("enqueue", Some("Next")),
            queue("dequeue", None),
            user_row("Next"),
        ] {
            session.row(row);
        }
    });
    assert_eq!(facts.turns[0].follow_ups, ["only queued", "both", "only attached", "beside"]);
    assert_eq!(facts.turns[1].request.text, "Next");
}

#[test]
fn a_short_request_comes_with_what_it_answers_and_the_option_it_picks() {
    let turn_after = |request: &str| {
        let mut facts = facts_of(|session| {
            session.user_says("Where should it live?");
            session
                .claude_says("Ways:\n\n1. **Redis**, fast\n2. Postgres\n3. Other?\n\nWhich one?");
            session.user_runs_command("model", "");
            session.user_says(request);
        });
        facts.turns.pop().unwrap()
    };
    for (request, option) in [("let's do 1", "Redis, fast"), ("the second one", "Postgres")] {
        let turn = turn_after(request);
        assert_eq!(turn.in_reply_to.as_deref(), Some("Which one?"));
        assert_eq!(decisions(&turn), [DecisionKind::Choice { option: option.into() }]);
    }
    for request in ["yes", "yeah, go ahead", "not 1", "3", "do that please"] {
        let turn = turn_after(request);
        assert!(turn.in_reply_to.is_some() && turn.decisions.is_empty(), "{request}");
    }
    assert_eq!(turn_after("Add an exclamation mark").in_reply_to, None);

    let facts = facts_of(|session| {
        session.user_says("Where should it live?");
        session.claude_says("Which?\n\n- **A) Redis**\n- **B) Postgres**");
        session.user_says("I think B), but keep the counters small and add a test for restarts");
    });
    assert_eq!(decisions(&facts.turns[1]), [DecisionKind::Choice { option: "Postgres".into() }]);
}

#[test]
fn answers_plans_and_refusals_are_decisions_and_a_refusal_is_no_failure() {
    let plan = "# Plan: Cache the counters\n\nUse Redis.";
    let facts = facts_of(|session| {
        session.user_says("Plan it");
        let call = session.claude_starts("AskUserQuestion", json!({}));
        session.tool_returns(&call, "", true, json!({"answers": {"Where?": "Redis"}}));
        session.claude_uses("ExitPlanMode", json!({"plan": plan}), "Approved", true);
        session.claude_runs("git push", REFUSAL, false);
        let input = json!({"file_path": session.cwd.join("a.rs")});
        session.claude_uses("Edit", input, &format!("{REFUSAL} the user said:\nuse b.rs"), false);
    });
    let turn = &facts.turns[0];
    let expected = [
        DecisionKind::Answer { question: "Where?".into(), answer: "Redis".into() },
        DecisionKind::PlanApproved { title: "Cache the counters".into(), plan: plan.into() },
        DecisionKind::Refusal { what: "editing a.rs".into(), said: Some("use b.rs".into()) },
    ];
    assert_eq!(decisions(turn), expected);
    assert_eq!(turn.rejected, ["running git push"]);
    assert!(turn.commands.is_empty() && facts.state.failing.is_empty() && !turn.changed);
}

#[test]
fn the_title_is_the_best_candidate_so_far() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    let title = |session: &Session| whole(&session.transcript).state.title.unwrap();
    session.user_says("commit this");
    assert_eq!(title(&session), "commit this");
    ["a.rs", "b.rs", "b.rs"].into_iter().for_each(|file| session.claude_edits(file));
    assert_eq!(title(&session), "b.rs");
    session.branch = "rate-limit".into();
    session.claude_says("Done.");
    assert_eq!(title(&session), "rate-limit");
    session.user_says("Hey Claude, add a limit to the login route. Five tries a minute.");
    assert_eq!(title(&session), "Add a limit to the login route");
    session.claude_runs("git commit -qm 'Limit logins'", "", true);
    assert_eq!(title(&session), "Limit logins");
    session.user_says("Implement the following plan:\n\n# Counters in Redis\n\nSteps");
    session.row(json!({"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"}));
    assert_eq!(title(&session), "Counters in Redis");
    assert_eq!(whole(&session.transcript).turns[2].request.kind, RequestKind::CarriedPlan);
    session.row(json!({"type": "custom-title", "customTitle": "Mine"}));
    session.row(json!({"type": "ai-title", "aiTitle": "The client's"}));
    assert_eq!(title(&session), "Mine");
}

#[test]
fn a_turn_reports_the_tasks_it_changed_and_those_that_went_stale() {
    let facts = facts_of(|session| {
        session.user_says("Plan");
        session.claude_plans(&[("parse", "pending"), ("test", "pending"), ("ship", "pending")]);
        session.user_says("Go");
        session.claude_plans(&[("parse", "completed"), ("test", "pending")]);
        session.claude_uses("TaskCreate", json!({"subject": "docs"}), "Task #7 created", true);
        session.claude_uses("TaskUpdate", json!({"taskId": 7, "status": "in_progress"}), "", true);
        (0..7).for_each(|_| session.user_says("Something else"));
    });
    let tasks = |turn: usize| -> Vec<_> {
        facts.turns[turn].tasks.iter().map(|task| (&*task.text, task.status, task.stale)).collect()
    };
    use TaskStatus::*;
    assert_eq!(
        tasks(1),
        [("ship", Dropped, false), ("parse", Completed, false), ("docs", InProgress, false)]
    );
    assert_eq!((tasks(7), tasks(8)), (vec![], vec![("test", Pending, true)]));
    let open = serde_json::to_value(facts.summary().open_todos).unwrap();
    assert_eq!(
        open,
        json!([{"text": "test", "status": "pending"}, {"text": "docs", "status": "in_progress"}])
    );
}

#[test]
fn addresses_tickets_and_the_users_own_ids_are_references() {
    let mut rules = rules();
    rules.id_patterns = vec![r"INC\d+".into()];
    let facts = facts_under(&rules, |session| {
        session.user_says("See ENT-95, #120 and INC004 (https://example.com/a). Not UTF-8 or #1.");
        session.claude_runs("ssh deploy@db1.example.com uptime", "up", true);
    });
    let ticket = |id: &str| Reference::Ticket(id.into());
    let (url, server) = ("https://example.com/a".into(), "db1.example.com".into());
    let expected = [
        ticket("INC004"),
        ticket("ENT-95"),
        ticket("#120"),
        Reference::Url(url),
        Reference::Server(server),
    ];
    assert_eq!(facts.turns[0].references, expected);
}
