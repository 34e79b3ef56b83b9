//! The one way into YAML, with its limits.

use serde::de::DeserializeOwned;

/// How many values aliases may repeat. A few lines can otherwise stand for millions.
const MAX_ALIASED: usize = 10_000;

/// The value, or one line that says why there is none.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! {
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIASED },
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())
}
