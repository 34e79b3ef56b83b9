//! The two chat protocols: Ollama's own, which can set the context size, and OpenAI's.

use std::time::Duration;

use serde_json::{Value, json};

use super::Failure;
use crate::config::recovery::Model;
use crate::features::backfill::services::http::{self, Post};

pub struct Endpoint {
    url: String,
    open_ai: bool,
    pub name: String,
    config: Model,
}

pub struct Question<'a> {
    pub instructions: &'a str,
    pub text: &'a str,
    pub schema: Value,
    pub reply_tokens: usize,
}

impl Endpoint {
    pub fn new(name: &str, config: &Model, ollama_host: Option<&str>) -> Self {
        let base = base_url(config.url.as_deref().or(ollama_host).unwrap_or_default());
        let base = base.trim_end_matches("/api/chat").trim_end_matches("/chat/completions");
        let open_ai = base.ends_with("/v1");
        let url = format!("{base}{}", if open_ai { "/chat/completions" } else { "/api/chat" });
        Self { url, open_ai, name: name.to_owned(), config: config.clone() }
    }

    pub fn context(&self) -> usize {
        // That protocol cannot ask for a size, and Ollama cuts silently at its default.
        const SAFE_UNASKED: usize = 4096;
        const USUAL: usize = 8192;
        let default = if self.open_ai { SAFE_UNASKED } else { USUAL };
        self.config.context.map_or(default, |tokens| tokens.get() as usize)
    }

    /// The text of the model's whole answer.
    pub fn ask(&self, question: &Question) -> Result<String, Failure> {
        let post = Post {
            url: &self.url,
            bearer: self.config.key.as_ref().map(|key| key.reveal()),
            body: &self.request(question),
            timeout: Duration::from_secs(self.config.timeout.get().into()),
        };
        let reply = post.send().map_err(Failure::Unavailable)?;
        match reply.status {
            _ if reply.succeeded() => {}
            404 => return Err(Failure::Unavailable("the server has no such model (404)".into())),
            400 | 413 => {
                let cause = "the server refused the request; `model.context` may be too large";
                return Err(Failure::Unusable(cause));
            }
            status => return Err(Failure::Unavailable(format!("the server answered {status}"))),
        }
        let body: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let answer = if self.open_ai { &body["choices"][0] } else { &body };
        if answer["finish_reason"] == "length" || answer["done_reason"] == "length" {
            return Err(Failure::Unusable("its answer ran on until it was cut off"));
        }
        let content = answer["message"]["content"].as_str();
        content.map(str::to_owned).ok_or(Failure::Unusable("the server's reply holds no answer"))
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
        ] {
            assert_eq!(Endpoint::new("m", &Model::default(), Some(address)).url, url);
        }
    }
}
