//! Finds logs. People move and rename them, so a session's log is known by its content.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use chrono::NaiveDate;

use super::names::{self, LogName};
use super::{Lock, Store};
use crate::Result;
use crate::base::encoding::Encoding;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::locked;
use crate::log::Frontmatter;
use crate::log::session_log::recovered_tokens;

/// Deep enough for anybody's own folders, and an end to a loop of links.
const MAX_DEPTH: usize = 8;

impl Store {
    /// Every log, anywhere under `session/`, oldest first by name.
    pub fn logs(&self) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        collect(self, &self.session_dir(), &mut found)?;
        found.sort_unstable();
        Ok(found.into_iter().map(|(_, path)| path).collect())
    }

    /// The Markdown files in one of its folders, and the folders there that may hold more.
    pub(super) fn entries_of(&self, dir: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let depth = dir.components().count().saturating_sub(self.root.components().count());
        let (names, mut documents, mut folders) = (files::names_in(dir)?, Vec::new(), Vec::new());
        for name in &names {
            let path = dir.join(name);
            if names::is_document(name, &names) {
                documents.push(path);
            } else if depth <= MAX_DEPTH && !name.starts_with('.') && files::is_folder(&path)? {
                folders.push(path);
            }
        }
        Ok((documents, folders))
    }

    /// The logs of some days, in their usual place and under their usual names.
    pub(crate) fn logs_between(&self, first: NaiveDate, last: NaiveDate) -> Result<Vec<PathBuf>> {
        let mut months: Vec<PathBuf> = first
            .iter_days()
            .take_while(|day| *day <= last)
            .map(|day| self.month_dir(day))
            .collect();
        months.dedup();
        let mut found = Vec::new();
        for month in months {
            let dated = |name: String| Some((LogName::parse(&name)?, month.join(name)));
            found.extend(
                files::names_in(&month)?
                    .into_iter()
                    .filter_map(dated)
                    .filter(|(name, _)| (first..=last).contains(&name.date)),
            );
        }
        found.sort_unstable();
        Ok(found.into_iter().map(|(_, path)| path).collect())
    }
}

fn collect(store: &Store, dir: &Path, found: &mut Vec<(Option<LogName>, PathBuf)>) -> Result<()> {
    let (documents, folders) = store.entries_of(dir)?;
    for path in documents {
        if store.is_own(&path)? {
            found.push((LogName::parse(&files::name_of(&path)), path));
        }
    }
    folders.iter().try_for_each(|folder| collect(store, folder, found))
}

/// Which logs belong to which session, from one reading of some logs. Threads may share it.
#[derive(Debug, Default)]
pub struct LogIndex {
    by_token: Mutex<HashMap<String, Vec<PathBuf>>>,
    by_root: Mutex<HashMap<String, Vec<PathBuf>>>,
    /// The numbers known to be taken on a day. Publishing never relies on this being whole.
    numbers: Mutex<HashMap<NaiveDate, HashSet<u32>>>,
    /// The folders listed so far, each with the temporary files that it had.
    folders: Mutex<HashMap<PathBuf, Vec<String>>>,
}

impl LogIndex {
    /// Reads every log of a store.
    pub fn scan(store: &Store) -> Result<Self> {
        Self::of(&store.logs()?)
    }

    /// Reads just these logs. One that can never be read belongs to nobody, and so proves nothing.
    pub fn of(logs: &[PathBuf]) -> Result<Self> {
        let index = Self::default();
        for path in logs {
            let Some(bytes) = if_readable(files::read(path, MAX_DOCUMENT_BYTES))? else { continue };
            let (text, _) = Encoding::decode_leniently(&bytes);
            let (front, body) = Frontmatter::split(&text);
            for token in recovered_tokens(body).map(str::to_owned).chain(front.token()) {
                index.add(&token, path);
            }
            front.root().iter().for_each(|root| index.add_root(root, path));
        }
        Ok(index)
    }

    pub(crate) fn add(&self, token: &str, path: &Path) {
        insert(&self.by_token, token, path);
    }

    fn add_root(&self, root: &str, path: &Path) {
        insert(&self.by_root, root, path);
    }

    /// Adds a log that was just published.
    pub(crate) fn add_log(&self, token: &str, root: Option<&str>, path: &Path) {
        self.add(token, path);
        root.into_iter().for_each(|root| self.add_root(root, path));
    }

    pub(crate) fn tokens(&self) -> Vec<String> {
        locked(&self.by_token).keys().cloned().collect()
    }

    /// A token's logs, oldest first.
    pub fn logs_of(&self, token: &str) -> Vec<PathBuf> {
        locked(&self.by_token).get(token).cloned().unwrap_or_default()
    }

    /// The logs of every session whose transcript begins with this row: forks of one another.
    pub fn logs_with_root(&self, root: &str) -> Vec<PathBuf> {
        locked(&self.by_root).get(root).cloned().unwrap_or_default()
    }

    /// Takes the day's next number: one more than it has logs or has `used`, raised until free.
    pub fn take_number(&self, store: &Store, date: NaiveDate, used: u32) -> Result<LogName> {
        drop(self.listed(&store.month_dir(date))?);
        let mut numbers = locked(&self.numbers);
        let taken = numbers.entry(date).or_default();
        let first = used.max(taken.len() as u32).saturating_add(1);
        let number = (first..=u32::MAX).find(|number| !taken.contains(number)).unwrap_or_default();
        taken.insert(number);
        Ok(LogName { date, number })
    }

    /// Removes what a killed fold of this token left in a folder.
    pub(crate) fn clear_temporaries(&self, _lock: &Lock, dir: &Path, token: &str) -> Result<()> {
        self.listed(dir)?
            .get(dir)
            .iter()
            .for_each(|names| files::clear_temporaries(dir, names, &format!(".{token}.")));
        Ok(())
    }

    /// Lists a folder, the first time that it is asked about.
    fn listed(&self, dir: &Path) -> Result<MutexGuard<'_, HashMap<PathBuf, Vec<String>>>> {
        let mut folders = locked(&self.folders);
        if !folders.contains_key(dir) {
            let mut names = files::names_in(dir)?;
            let mut numbers = locked(&self.numbers);
            for name in names.iter().filter_map(|name| LogName::parse(name)) {
                numbers.entry(name.date).or_default().insert(name.number);
            }
            names.retain(|name| name.starts_with('.'));
            folders.insert(dir.to_owned(), names);
        }
        Ok(folders)
    }

    /// Frees a number whose log was never published.
    pub fn return_number(&self, name: LogName) {
        locked(&self.numbers).entry(name.date).or_default().remove(&name.number);
    }
}

fn insert(map: &Mutex<HashMap<String, Vec<PathBuf>>>, key: &str, path: &Path) {
    let mut map = locked(map);
    let paths = map.entry(key.to_owned()).or_default();
    if !paths.iter().any(|known| known == path) {
        paths.push(path.to_owned());
    }
}
