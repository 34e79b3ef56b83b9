//! One entry in a list of a client's TOML file, added and removed with all else kept as written.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, Table};
use wrapup::base::encoding::Encoding;
use wrapup::base::error::if_present;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::{Error, Result};

pub struct TomlList {
    pub path: PathBuf,
    /// The tables that lead to the list, then its own key.
    keys: &'static [&'static str],
    /// The text as it was read; `None` without a file.
    pub original: Option<String>,
    pub encoding: Encoding,
    document: DocumentMut,
}

impl TomlList {
    pub fn read(path: PathBuf, keys: &'static [&'static str]) -> Result<Self> {
        let bytes = if_present(files::read(&path, MAX_CONFIG_BYTES))?;
        let (original, encoding) =
            bytes.map(|bytes| files::decode(&path, &bytes)).transpose()?.unzip();
        let text: &str = original.as_deref().unwrap_or_default();
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            refusal(&path, &format!("line {line} is not valid TOML: {}", error.message().trim()))
        })?;
        let encoding = encoding.unwrap_or_default();
        Ok(Self { path, keys, original, encoding, document })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub fn entries(&self) -> Vec<&str> {
        let list = self.get(self.keys).and_then(Item::as_array);
        list.into_iter().flatten().filter_map(|entry| entry.as_str()).collect()
    }

    /// How many of the file, the tables and the list exist.
    pub fn depth(&self) -> usize {
        let exists = |length: &usize| self.get(&self.keys[..*length]).is_some();
        self.original.as_ref().map_or(0, |_| (0..=self.keys.len()).take_while(exists).count())
    }

    /// The file's text with the entry added.
    pub fn with(&self, entry: &str) -> Result<String> {
        let mut document = self.document.clone();
        let mut item = Some(document.as_item_mut());
        for (index, key) in self.keys.iter().enumerate() {
            let mut table = Table::new();
            table.set_implicit(true);
            let is_list = index + 1 == self.keys.len();
            let missing = if is_list { toml_edit::value(Array::new()) } else { Item::Table(table) };
            item = item.and_then(Item::as_table_like_mut).map(|parent| {
                if !parent.contains_key(key) {
                    parent.insert(key, missing);
                }
                parent.entry(key).or_insert(Item::None)
            });
        }
        let not_a_list = || refusal(&self.path, &format!("`{}` is no list", self.keys.join(".")));
        item.and_then(Item::as_array_mut).ok_or_else(not_a_list)?.push(entry);
        Ok(document.to_string())
    }

    /// The file's text without the entry, and without what is then empty beyond `kept_depth`.
    pub fn without(&self, entry: &str, kept_depth: usize) -> Option<String> {
        let mut document = self.document.clone();
        remove(document.as_item_mut(), self.keys, entry, kept_depth.saturating_sub(1));
        Some(document.to_string()).filter(|text| kept_depth > 0 || !text.is_empty())
    }
}

/// Returns whether the item is left empty.
fn remove(item: &mut Item, keys: &[&str], entry: &str, kept_depth: usize) -> bool {
    let Some((key, rest)) = keys.split_first() else {
        return item.as_array_mut().is_some_and(|list| {
            list.retain(|other| other.as_str() != Some(entry));
            list.is_empty()
        });
    };
    item.as_table_like_mut().is_some_and(|table| {
        let inner = table.get_mut(key);
        let is_emptied = |inner| remove(inner, rest, entry, kept_depth.saturating_sub(1));
        if inner.is_some_and(is_emptied) && kept_depth == 0 {
            table.remove(key);
        }
        table.is_empty()
    })
}

fn refusal(path: &Path, cause: &str) -> Error {
    let cause = format!("{cause}; the file was left unchanged");
    Error::bad_file(path, cause, "mend that, then try again")
}
