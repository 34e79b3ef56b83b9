//! The alert, against a loopback webhook.

use std::time::Duration;

use super::server::{Answer, Server};
use super::{past_session, sweep};
use crate::support::{CommandOutput, Sandbox, files_under};

fn with_webhook(kind: &str, script: Vec<Answer>) -> (Sandbox, Server) {
    let (home, server) = (Sandbox::new(), Server::start(script));
    home.configure(&format!(
        "[sweep]\nwebhook = '{}/hook/s3cr3t'\nwebhook_kind = '{kind}'",
        server.url
    ));
    past_session(&home, "one", "Tell <!channel> the rounding is fixed");
    (home, server)
}

#[test]
fn a_run_that_recovered_something_sends_one_alert() {
    let (home, server) = with_webhook("json", vec![Answer::status(200)]);
    past_session(&home, "two", "Speed up the invoice export please");
    sweep(&home, &["--dry-run"]);
    assert_eq!(sweep(&home, &[])["alerted"], true);
    sweep(&home, &[]);
    past_session(&home, "three", "Rename the billing module please");
    sweep(&home, &["--no-alert"]);

    let [alert] = &server.requests()[..] else { panic!("not one alert") };
    assert_eq!(alert.body["logs"][1]["title"], "Speed up the invoice export please");
    assert!(alert.body["logs"][1]["path"].as_str().unwrap().ends_with("2026-03-04-session-02.md"));
    assert!(!alert.body.to_string().contains("That is done"));
}

#[test]
fn a_rate_limit_is_waited_out() {
    let limits = [
        ("slack", "Retry-After: 1\r\n", "", 1000),
        ("discord", "", r#"{"retry_after": 0.3}"#, 300),
    ];
    for (kind, header, body, wait) in limits {
        let (home, server) =
            with_webhook(kind, vec![Answer::Http(429, header, body.into()), Answer::status(200)]);
        assert_eq!(sweep(&home, &[])["alerted"], true);
        let [first, second] = &server.requests()[..] else { panic!("not two tries") };
        assert!(second.at - first.at >= Duration::from_millis(wait));
        assert!(!second.body.to_string().contains("<!channel>"));
        assert_eq!(second.head.contains("?wait=true"), kind == "discord");
    }
}

#[test]
fn a_failed_alert_is_a_warning_that_keeps_the_url_secret() {
    let failures = [
        (Answer::status(500), 3, "500"),
        (Answer::status(404), 1, "404"),
        (Answer::Http(302, "Location: /elsewhere\r\n", String::new()), 1, "302"),
        (Answer::Http(429, "Retry-After: 900\r\n", String::new()), 1, "rate-limited for 900 s"),
        (Answer::Hang, 1, "no answer within 10 s"),
    ];
    let runs = failures.map(|(answer, tries, cause)| {
        let (home, server) = with_webhook("slack", vec![answer]);
        (CommandOutput::start(home.command("wrapup").arg("sweep"), ""), home, server, tries, cause)
    });
    for (run, home, server, tries, cause) in runs {
        let ran = CommandOutput::wait(run);
        assert!(
            ran.code == 0 && ran.stderr.starts_with("warning:") && ran.stderr.contains(cause),
            "{ran:?}"
        );
        assert_eq!((server.requests().len(), home.logs().len()), (tries, 1));
        let state = files_under(&home.wrapup_home.join("state"))
            .into_iter()
            .flat_map(|path| std::fs::read(path).unwrap());
        assert!(
            !format!("{ran:?}{}", String::from_utf8_lossy(&state.collect::<Vec<_>>()))
                .contains("s3cr3t")
        );
    }
}
