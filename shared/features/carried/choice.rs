//! Picks notes or tasks by their ids, or one by its words.

use crate::base::text::head;
use crate::{Error, Result};

pub(crate) struct Choice {
    pub noun: &'static str,
    /// The command that lists them.
    pub command: &'static str,
}

impl Choice {
    /// If a name is unclear, nothing is chosen.
    pub(crate) fn among<T: Clone>(
        &self,
        all: &[T],
        names: &[String],
        id_and_text: fn(&T) -> (&String, &String),
    ) -> Result<Vec<T>> {
        let Self { noun, command } = self;
        let with_id =
            |name: &String| all.iter().find(|it| id_and_text(it).0.eq_ignore_ascii_case(name));
        if let Some(chosen) = names.iter().map(|name| with_id(name).cloned()).collect() {
            return Ok(chosen);
        }
        let words = names.join(" ").to_lowercase();
        let has_words = |it: &&T| {
            let text = id_and_text(it).1.to_lowercase();
            !words.trim().is_empty() && words.split_whitespace().all(|word| text.contains(word))
        };
        match all.iter().filter(has_words).collect::<Vec<_>>().as_slice() {
            [only] => Ok(vec![(*only).clone()]),
            [] => Err(Error::failed(
                format!("no {noun} matches “{words}”"),
                format!("`{command}` lists them with their ids"),
            )),
            several => {
                let named = several.iter().take(5).map(|it| id_and_text(it));
                let ids: Vec<_> =
                    named.map(|(id, text)| format!("{id} ({})", head(text, 40))).collect();
                let what = format!("{} {noun}s match “{words}”", several.len());
                Err(Error::usage(what, format!("give an id: {}", ids.join(", "))))
            }
        }
    }
}
