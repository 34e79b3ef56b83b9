//! One message to Slack, Discord or a plain JSON endpoint. It pings nobody, and fits the service.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::http::{self, Post, Reply};
use crate::base::text;
use crate::config::recovery::{Sweep, WebhookKind};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(10);
const ATTEMPTS: u32 = 3;
/// A longer rate limit is respected by giving up.
const LONGEST_WAIT_SECONDS: f64 = 30.0;
const MAX_JSON_LOGS: usize = 200;
/// The longest message, in UTF-16 units.
const MESSAGE_UNITS: usize = 4000;
const DISCORD_UNITS: usize = 2000;

pub(crate) struct Alert {
    pub headline: String,
    pub logs: Vec<AlertLog>,
}

#[derive(Serialize)]
pub(crate) struct AlertLog {
    pub title: String,
    pub path: String,
}

/// Sends the alert, and returns whether the config names a webhook at all.
pub(crate) fn send(config: &Sweep, alert: &Alert) -> Result<bool> {
    let Some(url) = config.webhook.as_ref().map(|url| url.reveal()) else { return Ok(false) };
    let kind = config.webhook_kind.unwrap_or_else(|| kind_of(url));
    let url = match kind {
        // Without it, Discord answers before it knows that the message was kept.
        WebhookKind::Discord if !url.contains("wait=") => {
            format!("{url}{}wait=true", if url.contains('?') { '&' } else { '?' })
        }
        _ => url.to_owned(),
    };
    let post = Post { url: &url, bearer: None, body: &alert.body(kind), timeout: TIMEOUT };
    deliver(&post).map(|()| true).map_err(|cause| {
        Error::failed(format!("the alert was not sent: {cause}"), "check `sweep.webhook`")
    })
}

fn kind_of(url: &str) -> WebhookKind {
    let host = format!(".{}", http::host_of(url));
    if host.ends_with(".slack.com") {
        WebhookKind::Slack
    } else if host.ends_with(".discord.com") || host.ends_with(".discordapp.com") {
        WebhookKind::Discord
    } else {
        WebhookKind::Json
    }
}

/// A request with no answer is not repeated: it may have arrived.
fn deliver(post: &Post) -> std::result::Result<(), String> {
    let mut attempt = 1;
    loop {
        let reply = post.send()?;
        let wait = match reply.status {
            _ if reply.succeeded() => return Ok(()),
            429 => asked_wait(&reply),
            500.. => f64::from(attempt),
            status => return Err(format!("the webhook answered {status}")),
        };
        if wait > LONGEST_WAIT_SECONDS {
            return Err(format!("the webhook is rate-limited for {wait:.0} s"));
        }
        if attempt == ATTEMPTS {
            return Err(format!(
                "the webhook answered {} on the last of {ATTEMPTS} tries",
                reply.status
            ));
        }
        std::thread::sleep(Duration::from_secs_f64(wait));
        attempt += 1;
    }
}

fn asked_wait(reply: &Reply) -> f64 {
    let in_body = serde_json::from_str::<Value>(&reply.body).ok();
    let in_body = in_body.and_then(|body| body["retry_after"].as_f64());
    let in_header = reply.retry_after.as_ref().and_then(|seconds| seconds.trim().parse().ok());
    in_body.or(in_header).filter(|seconds: &f64| *seconds >= 0.0).unwrap_or(1.0)
}

impl Alert {
    fn body(&self, kind: WebhookKind) -> Value {
        match kind {
            WebhookKind::Slack => {
                let escape = |text: &str| {
                    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
                };
                json!({"text": self.message(MESSAGE_UNITS, escape), "mrkdwn": false, "unfurl_links": false})
            }
            WebhookKind::Discord => {
                json!({"content": self.message(DISCORD_UNITS, escape_discord), "allowed_mentions": {"parse": []}})
            }
            WebhookKind::Json => json!({
                "text": self.message(MESSAGE_UNITS, str::to_owned),
                "count": self.logs.len(),
                "logs": &self.logs[..self.logs.len().min(MAX_JSON_LOGS)],
            }),
        }
    }

    /// Whole lines, as many as fit in `limit` UTF-16 units, then a count of the rest.
    fn message(&self, limit: usize, escape: impl Fn(&str) -> String) -> String {
        const ROOM_FOR_THE_COUNT: usize = 24;
        let clean = |part: &str| {
            // Chat servers that copy Slack's format ping on a bare `@all`.
            escape(&text::one_line(&text::printable(part)).replace('@', "@\u{200B}"))
        };
        let units = |text: &str| text.encode_utf16().count();
        let mut message = clean(&text::head(&self.headline, 300));
        for (shown, log) in self.logs.iter().enumerate() {
            let (title, path) = (text::head(&log.title, 100), text::tail(&log.path, 200));
            let line = format!("\n• {} — {}", clean(&title), clean(&path));
            if units(&message) + units(&line) + ROOM_FOR_THE_COUNT > limit {
                return format!("{message}\n… and {} more", self.logs.len() - shown);
            }
            message += &line;
        }
        message
    }
}

fn escape_discord(text: &str) -> String {
    let escaped = |c| r"\*_~`|[]<>".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alert(title: &str, logs: usize) -> Alert {
        let log = |n| AlertLog { title: title.to_owned(), path: format!("logs/{n}.md") };
        Alert {
            headline: "wrapup recovered sessions".to_owned(),
            logs: (0..logs).map(log).collect(),
        }
    }

    #[test]
    fn the_host_tells_the_service() {
        assert_eq!(kind_of("https://hooks.slack.com/services/T/B/x"), WebhookKind::Slack);
        assert_eq!(kind_of("https://Discord.com:443/api/webhooks/1/x"), WebhookKind::Discord);
        assert_eq!(kind_of("https://notslack.com/hooks.slack.com"), WebhookKind::Json);
    }

    #[test]
    fn a_title_pings_nobody_and_makes_no_link() {
        let alert = alert("<!channel> & @everyone\n[a](b)", 1);
        let slack = alert.body(WebhookKind::Slack);
        assert!(
            slack["text"].as_str().unwrap().contains("&lt;!channel&gt; &amp; @\u{200B}everyone")
        );
        let discord = alert.body(WebhookKind::Discord);
        assert!(discord["content"].as_str().unwrap().contains(r"everyone \[a\](b)"));
        assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
    }

    #[test]
    fn a_long_list_fits_and_counts_the_rest() {
        let alert = alert(&"&😀".repeat(200), 500);
        for (kind, key, limit) in
            [(WebhookKind::Slack, "text", 4000), (WebhookKind::Discord, "content", 2000)]
        {
            let message = alert.body(kind)[key].as_str().unwrap().to_owned();
            let shown = message.matches('•').count();
            assert!(shown > 0 && message.encode_utf16().count() <= limit);
            assert!(message.ends_with(&format!("and {} more", 500 - shown)), "{message}");
        }
    }
}
