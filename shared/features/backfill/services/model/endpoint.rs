//! The two chat protocols: Ollama's own, which can set the context size, and OpenAI's.

use std::time::Duration;

use serde_json::{Value, json};

use super::Failure;
use crate::base::text;
use crate::config::recovery::Model;
use crate::features::backfill::services::http::{self, Post, Reply};

const OPEN_AI_ROUTE: &str = "/chat/completions";
/// A reasoning model's thoughts count towards its limit.
const REASONING_TOKENS: usize = 8000;
/// Newer OpenAI models refuse these, while many other servers know no other way to set a limit.
const OLDER_PARAMETERS: [&str; 2] = ["max_tokens", "temperature"];
const MAX_MESSAGE_CHARS: usize = 300;

pub(crate) struct Endpoint {
    url: String,
    open_ai: bool,
    pub name: String,
    config: Model,
}

pub(crate) struct Question<'a> {
    pub instructions: &'a str,
    pub text: &'a str,
    pub schema: Value,
    pub reply_tokens: usize,
}

impl Endpoint {
    pub(crate) fn new(name: &str, config: &Model, ollama_host: Option<&str>) -> Self {
        let base = base_url(config.url.as_deref().or(ollama_host).unwrap_or_default());
        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let open_ai = path.ends_with("/v1") || path.ends_with(OPEN_AI_ROUTE);
        let route = if open_ai { OPEN_AI_ROUTE } else { "/api/chat" };
        let url = format!("{}{route}{query}", path.trim_end_matches(route));
        Self { url, open_ai, name: name.to_owned(), config: config.clone() }
    }

    pub(crate) fn context(&self) -> usize {
        // That protocol cannot ask for a size, and Ollama cuts silently at its default.
        const SAFE_UNASKED: usize = 4096;
        const USUAL: usize = 8192;
        let default = if self.open_ai { SAFE_UNASKED } else { USUAL };
        self.config.context.map_or(default, |tokens| tokens.get() as usize)
    }

    /// The text of the model's whole answer.
    pub(crate) fn ask(&self, question: &Question) -> Result<String, Failure> {
        let mut request = self.request(question);
        let mut reply = self.post(&request)?;
        if self.open_ai && reply.status == 400 && refuses_older_parameters(&reply) {
            if let Some(fields) = request.as_object_mut() {
                fields.retain(|name, _| !OLDER_PARAMETERS.contains(&name.as_str()));
            }
            request["max_completion_tokens"] = (question.reply_tokens + REASONING_TOKENS).into();
            reply = self.post(&request)?;
        }
        if !reply.succeeded() {
            return Err(self.failure(&reply));
        }
        let body: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let answer = if self.open_ai { &body["choices"][0] } else { &body };
        if answer["finish_reason"] == "length" || answer["done_reason"] == "length" {
            return Err(Failure::Unusable("its answer ran on until it was cut off".into()));
        }
        let content = answer["message"]["content"].as_str();
        content
            .map(str::to_owned)
            .ok_or(Failure::Unusable("the server's reply holds no answer".into()))
    }

    fn post(&self, body: &Value) -> Result<Reply, Failure> {
        let timeout = Duration::from_secs(self.config.timeout.get().into());
        Post { url: &self.url, bearer: self.key(), body, timeout }
            .send()
            .map_err(Failure::Unavailable)
    }

    fn key(&self) -> Option<&str> {
        self.config.key.as_ref().map(|key| key.reveal())
    }

    fn failure(&self, reply: &Reply) -> Failure {
        let body: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let said = places.into_iter().find_map(Value::as_str).unwrap_or(&reply.body);
        // A server may quote what it was sent.
        let secrets = self.key().into_iter().chain([&*self.url]).filter(|it| !it.is_empty());
        let said = secrets.fold(text::one_line(said), |said, it| said.replace(it, "(hidden)"));
        let quote = match text::head(&said, MAX_MESSAGE_CHARS) {
            said if said.is_empty() => String::new(),
            said => format!(": \"{}\"", text::printable(&said)),
        };
        let is_too_long = reply.status == 413 || said.to_lowercase().contains("context");
        let advice = if is_too_long { "; `model.context` may be too large" } else { "" };
        match reply.status {
            404 => Failure::Unavailable(format!("the server has no such model (404){quote}")),
            400 | 413 => {
                Failure::Unusable(format!("the server refused the request{quote}{advice}"))
            }
            status => Failure::Unavailable(format!("the server answered {status}{quote}")),
        }
    }

    fn request(&self, question: &Question) -> Value {
        let messages = json!([
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.text},
        ]);
        if self.open_ai {
            let format = json!({"name": "draft", "schema": question.schema});
            json!({
                "model": self.name, "messages": messages, "stream": false,
                "temperature": 0, "max_tokens": question.reply_tokens,
                "response_format": {"type": "json_schema", "json_schema": format},
            })
        } else {
            json!({
                "model": self.name, "messages": messages, "stream": false, "think": false,
                "truncate": false, "shift": false, "format": question.schema,
                "options": {
                    "num_ctx": self.context(), "num_predict": question.reply_tokens, "temperature": 0,
                },
            })
        }
    }
}

fn refuses_older_parameters(reply: &Reply) -> bool {
    OLDER_PARAMETERS.iter().any(|name| reply.body.contains(name))
}

/// An address in any spelling that `OLLAMA_HOST` takes, as a URL to connect to.
fn base_url(address: &str) -> String {
    let address = address.trim().trim_end_matches('/');
    let (scheme, rest) = address.split_once("://").map_or((None, address), |(s, r)| (Some(s), r));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = http::split_port(authority);
    let host = match host {
        "" | "0.0.0.0" => "127.0.0.1".to_owned(),
        "::" | "[::]" => "[::1]".to_owned(),
        _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{host}]"),
        _ => host.to_owned(),
    };
    let port = port.or(scheme.is_none().then_some("11434"));
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{host}{port}{path}", scheme.unwrap_or("http"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_mean_what_they_mean_to_ollama() {
        for (address, url) in [
            ("", "http://127.0.0.1:11434/api/chat"),
            ("box", "http://box:11434/api/chat"),
            ("box:9000", "http://box:9000/api/chat"),
            ("[::1]", "http://[::1]:11434/api/chat"),
            ("http://box", "http://box/api/chat"),
            ("https://box/llm/", "https://box/llm/api/chat"),
            ("0.0.0.0", "http://127.0.0.1:11434/api/chat"),
            ("::", "http://[::1]:11434/api/chat"),
            (":9000", "http://127.0.0.1:9000/api/chat"),
            ("http://box:8080/v1", "http://box:8080/v1/chat/completions"),
            ("http://box/v1/chat/completions", "http://box/v1/chat/completions"),
            (
                "https://box/v1beta/openai/chat/completions/",
                "https://box/v1beta/openai/chat/completions",
            ),
            ("https://box/chat/completions?v=1", "https://box/chat/completions?v=1"),
            ("https://box/llm/api/chat", "https://box/llm/api/chat"),
        ] {
            assert_eq!(Endpoint::new("m", &Model::default(), Some(address)).url, url);
        }
    }
}
