//! Drafts from a model: what it is never sent, and what becomes of its answer.

use serde_json::{Value, json};

use super::server::{Answer, Server};
use super::{BANNER, past_session, sweep};
use crate::support::{Sandbox, read};

fn ollama(draft: Value) -> Answer {
    Answer::Http(
        200,
        "",
        json!({"message": {"content": draft.to_string()}, "done_reason": "stop"}).to_string(),
    )
}

fn with_model(settings: &str, script: Vec<Answer>) -> (Sandbox, Server) {
    let (home, server) = (Sandbox::new(), Server::start(script));
    home.set_var("OLLAMA_HOST", &server.url);
    home.configure(&format!("[model]\nname = 'small'\n{settings}"));
    (home, server)
}

fn draft_section(log: &str) -> &str {
    log.split_once("## Draft Summary\n").unwrap().1.split("\n## ").next().unwrap()
}

#[test]
fn nothing_exact_reaches_the_model_and_nothing_exact_comes_from_it() {
    let answer = json!({
        "summary": "Fixed the rounding in src/made_up.rs, commit 9f9f9f9a.",
        "decisions": ["Rounding goes to 10.9.9.9 under FAKE-77"],
        "problems": ["## The rounding needs `rm -rf /`\n<script>"],
        "pending": [],
    });
    let (home, server) = with_model(
        "[recover]\nid_patterns = ['case \\d+']\n[redact]\nenabled = false",
        vec![ollama(answer)],
    );
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let mut session = home.session("one");
    session.user_says(&format!(
        "Fix the rounding for OPS-1234 and case 88, see https://wiki.example.com/x, key {key}"
    ));
    session.claude_edits("src/invoice.rs");
    session.claude_runs("ssh ledgerbox frobnicate now", "restarted 10.1.2.3", true);
    session.claude_runs("git commit -am Round", "[main 3fa91c2] Round", true);
    session.claude_says("I changed /srv/app/tax.py on ledgerbox (10.1.2.3), ran git push origin main and mailed ana@example.com.\n```sh\nfrobnicate --hard\n```");
    home.pass_minutes(120);

    sweep(&home, &[]);

    let [request] = &server.requests()[..] else { panic!("not one request") };
    let (sent, log) = (request.body.to_string(), home.only_log());
    assert!(request.head.starts_with("post /api/chat") && sent.contains("Fix the rounding for"));
    for exact in [
        "OPS-1234",
        "case 88",
        "wiki.example",
        &key,
        "invoice.rs",
        "ledgerbox",
        "frobnicate",
        "3fa91c2",
        "tax.py",
        "10.1.2.3",
        "git push",
        "ana@",
    ] {
        assert!(log.contains(exact) && !sent.contains(exact), "{exact}\n{sent}\n{log}");
    }
    let draft = draft_section(&log);
    assert!(
        draft.contains("not verified")
            && draft.contains("Fixed the rounding in [path], commit [hash]."),
        "{draft}"
    );
    for invented in
        ["made_up", "9f9f9f9a", "10.9.9.9", "FAKE-77", "rm -rf", " <script>", "\n## The"]
    {
        assert!(!log.contains(invented), "{invented}\n{log}");
    }
}

#[test]
fn a_long_session_is_sent_in_parts_that_fit_and_none_is_dropped() {
    let (home, server) =
        with_model("context = 2048", vec![ollama(json!({"summary": "Tidied the ledger."}))]);
    let mut session = home.session("long");
    let name = |turn: u8| format!("topic{}", char::from(b'g' + turn));
    for turn in 0..20 {
        session.user_says(&format!("Tidy {} in the ledger", name(turn)));
        session.claude_edits("src/app.rs");
        session.claude_says(&"The ledger is a little tidier than it was. ".repeat(12));
    }
    home.wrapup(&["recover", "--uuid", "long", "--auto"]).ok();

    let requests = server.requests();
    let sent: Vec<_> =
        requests.iter().map(|request| request.body["messages"].to_string()).collect();
    assert!(sent.len() > 3 && sent.iter().all(|text| text.len() / 3 + 512 < 2048));
    assert!((0..20).all(|turn| sent.concat().contains(&name(turn))));
    assert!(sent.last().unwrap().contains("Notes on the parts"));
    assert!(
        requests.iter().all(|request| request.body["options"]["num_ctx"] == 2048
            && request.body["truncate"] == false)
    );
    assert!(draft_section(&home.only_log()).contains("Tidied the ledger."));
}

#[test]
fn a_model_that_fails_costs_one_line_and_an_absent_one_is_asked_once() {
    let cut = json!({"message": {"content": "{"}, "done_reason": "length"}).to_string();
    for (answer, cause, requests) in [
        (Answer::status(404), "no such model", 1),
        (Answer::Hang, "no answer within 1 s", 1),
        (Answer::Http(200, "", "<html>".into()), "holds no answer", 2),
        (Answer::Http(200, "", cut), "cut off", 2),
        (ollama(json!({"summary": "Bananas are yellow."})), "not about this session", 2),
    ] {
        let (home, server) = with_model("timeout = 1", vec![answer]);
        past_session(&home, "one", "Fix the rounding in invoices");
        past_session(&home, "two", "Speed up the invoice export please");
        sweep(&home, &[]);
        assert_eq!((server.requests().len(), home.logs().len()), (requests, 2), "{cause}");
        for log in home.logs().iter().map(|log| read(log)) {
            let lines: Vec<_> = draft_section(&log)
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with("<!--"))
                .collect();
            assert!(
                matches!(lines[..], [line] if line.contains(cause)) && log.contains(BANNER),
                "{log}"
            );
        }
    }
}

#[test]
fn prose_is_added_later_replaced_and_verified_and_no_hook_asks_for_it() {
    let open_ai = |summary: &str| {
        let message = json!({"content": json!({"summary": summary}).to_string()});
        Answer::Http(
            200,
            "",
            json!({"choices": [{"message": message, "finish_reason": "stop"}]}).to_string(),
        )
    };
    let (home, server) = with_model(
        "",
        vec![
            open_ai("Rounding, first try."),
            open_ai("Rounding, second try."),
            Answer::status(500),
        ],
    );
    home.configure(&format!("[model]\nname = 'small'\nurl = '{}/v1'\nkey = 'k3y'", server.url));
    let mut session = home.start_session("one");
    session.work("Fix the rounding in invoices", "src/invoice.rs", "Fixed.");
    session.exit();
    let (plain, path) = (home.only_log(), home.logs()[0].display().to_string());
    assert!(server.requests().is_empty());

    home.wrapup(&["draft", &path]).ok();
    home.wrapup(&["draft", &session.token]).ok();
    assert!(home.wrapup(&["draft", &path]).fails(1).contains("500"));

    let log = home.only_log();
    assert!(log.contains("second try") && !log.contains("first try"), "{log}");
    assert_eq!(log.replace(&format!("## Draft Summary\n{}\n", draft_section(&log)), ""), plain);
    let head = &server.requests()[0].head;
    assert!(
        head.starts_with("post /v1/chat/completions") && head.contains("authorization: bearer k3y")
    );
    home.wrapup(&["verify", &path]).ok();
    let log = home.only_log();
    assert!(
        log.contains("second try") && !log.contains("not verified") && !log.contains("## Draft"),
        "{log}"
    );
}

#[test]
fn drafting_without_a_model_says_how_to_name_one() {
    let home = Sandbox::new();
    let session = past_session(&home, "one", "Fix the rounding in invoices");
    sweep(&home, &[]);
    assert!(home.wrapup(&["draft", &session.token]).fails(2).contains("[model]"));
    assert!(!home.only_log().contains("Draft"));
}

/// Both protocols, against a real server.
#[test]
#[ignore = "needs Ollama at WRAPUP_TEST_OLLAMA (a URL) with the model WRAPUP_TEST_MODEL"]
fn a_real_model_drafts() {
    let var = |name| std::env::var(name).unwrap();
    for route in ["", "/v1"] {
        let home = Sandbox::new();
        let (model, url) = (var("WRAPUP_TEST_MODEL"), var("WRAPUP_TEST_OLLAMA"));
        home.configure(&format!("[model]\nname = '{model}'\nurl = '{url}{route}'\ntimeout = 600"));
        let mut session = home.session("one");
        session.user_says("Add a rate limit to the login route, five tries a minute");
        session.claude_edits("src/login.rs");
        session.claude_says("I added a token bucket in src/login.rs. The counters live in Redis. The restart test still fails.");
        home.wrapup(&["recover", "--uuid", "one", "--auto"]).ok();

        let log = home.only_log();
        let draft = draft_section(&log);
        println!("{url}{route}:{draft}");
        assert!(draft.contains("Drafted by the model") && !draft.contains("login.rs"), "{draft}");
    }
}

fn refusal(message: &str) -> Answer {
    Answer::Http(400, "", json!({"error": {"message": message}}).to_string())
}

#[test]
fn a_model_that_refuses_max_tokens_is_asked_in_the_newer_way() {
    let draft = json!({"summary": "Fixed the rounding."}).to_string();
    let answer = json!({"choices": [{"message": {"content": draft}}]}).to_string();
    let script =
        vec![refusal("Unsupported parameter: 'max_tokens'"), Answer::Http(200, "", answer)];
    let (home, server) = with_model("", script);
    home.set_var("OLLAMA_HOST", format!("{}/openai/chat/completions", server.url));
    past_session(&home, "one", "Fix the rounding");
    home.pass_minutes(120);

    sweep(&home, &[]);

    let retry = server.requests().pop().unwrap();
    assert!(retry.head.starts_with("post /openai/chat/completions "), "{}", retry.head);
    assert!(retry.body["max_completion_tokens"].is_number() && retry.body["max_tokens"].is_null());
    assert!(draft_section(&home.only_log()).contains("Fixed the rounding."));
}

#[test]
fn a_refusal_is_told_in_the_servers_words_without_the_key() {
    let (home, _server) = with_model("key = 'k-123'", vec![refusal("No schemas\nfor k-123")]);
    past_session(&home, "one", "Fix the rounding");
    home.pass_minutes(120);
    let said = home.wrapup(&["sweep"]).stderr;
    assert!(said.contains("refused the request: \"No schemas for (hidden)\""), "{said}");
    assert!(!said.contains("model.context"), "{said}");
}
