//! The config as it may be pasted into a bug report: with no URL and no secret.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use wrapup::config::Config;

const HIDDEN: &str = "(hidden)";

/// The config's problems, without the values that they quote.
pub fn config_problems(config: &Config) -> Vec<String> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|[a-z]+://[^\s`]+"#).expect("a valid pattern")
    });
    config.problems.iter().map(|problem| VALUE.replace_all(problem, HIDDEN).into_owned()).collect()
}

/// A value that someone set, or its stand-in.
pub fn setting(key: &str, value: Value) -> Value {
    if is_secret(key, &value) { HIDDEN.into() } else { value }
}

fn is_secret(key: &str, value: &Value) -> bool {
    let secret_word = |word| matches!(word, "webhook" | "url" | "key" | "token" | "secret");
    // A redaction pattern may spell out the very secret that it is for.
    key == "redact.patterns"
        || key.rsplit(['.', '_']).next().is_some_and(secret_word)
        || value.to_string().contains("://")
}
