//! One entry of `exclude`: a folder or a glob, which also covers every folder below it.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::Env;
use crate::base::{files, text};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(super) fn matches(env: &Env, entry: &Path, folder: &Path) -> bool {
    let (Ok(entry), folder) = (expanded(env, entry), real(folder)) else { return false };
    // A folder's own name may have brackets in it.
    if folder.starts_with(real(&entry)) {
        return true;
    }
    let Some((base, pattern)) = split_at_wildcard(&entry) else { return false };
    let below = if base.as_os_str().is_empty() {
        Some(folder.as_path())
    } else {
        folder.strip_prefix(real(&base)).ok()
    };
    let is_match = |(below, glob): (&Path, GlobMatcher)| {
        below.ancestors().any(|path| !path.as_os_str().is_empty() && glob.is_match(path))
            || pattern == "**"
    };
    below.and_then(|below| Some((below, compiled(&pattern).ok()?))).is_some_and(is_match)
}

/// Why an entry can match nothing.
pub(super) fn problem(env: &Env, entry: &Path) -> Option<String> {
    let cause = match expanded(env, entry) {
        Err(cause) => cause,
        Ok(path) if path.exists() => return None,
        Ok(path) => match split_at_wildcard(&path) {
            Some((_, pattern)) => GlobBuilder::new(&pattern).build().err()?.kind().to_string(),
            None if path.starts_with(&env.home) && is_bare(entry) => {
                format!(
                    "{} does not exist; for that name anywhere, begin with `**/`",
                    path.display()
                )
            }
            None => return None,
        },
    };
    Some(format!("`{}` in `exclude` keeps nothing out: {cause}", entry.display()))
}

fn is_bare(entry: &Path) -> bool {
    entry.is_relative() && !entry.to_string_lossy().starts_with(['~', '$', '%'])
}

/// With `~` and variables replaced. What is then still relative lies in the home folder, unless it
/// begins with `**`.
fn expanded(env: &Env, entry: &Path) -> Result<PathBuf, String> {
    let mut path = PathBuf::new();
    for (index, part) in entry.components().enumerate() {
        let name = part.as_os_str().to_string_lossy();
        let variable = match name.strip_prefix('$') {
            Some(name) => Some(name.trim_matches(['{', '}'])),
            None => name.strip_prefix('%').and_then(|name| name.strip_suffix('%')),
        };
        match variable.map(|name| (name, env.var(name))) {
            Some((_, Some(value))) => path.push(value),
            Some(("HOME", None)) => path.push(&env.home),
            Some((name, None)) if index == 0 => return Err(format!("{name} is not set")),
            _ if index == 0 && name == "~" => path.push(&env.home),
            _ => path.push(part),
        }
    }
    Ok(if path.starts_with("**") { path } else { env.home.join(path) })
}

/// The folder before the first wildcard, and the pattern for what lies below that.
fn split_at_wildcard(entry: &Path) -> Option<(PathBuf, String)> {
    let name = |part: &Component| part.as_os_str().to_string_lossy().into_owned();
    let parts: Vec<_> = entry.components().collect();
    let is_wild =
        |part: &Component| matches!(part, Component::Normal(_)) && name(part).contains(WILDCARDS);
    let (base, rest) = parts.split_at(parts.iter().position(is_wild)?);
    let pattern = rest.iter().map(name).collect::<Vec<_>>().join("/");
    Some((base.iter().collect(), pattern.trim_end_matches("/**").to_owned()))
}

fn compiled(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let pattern = text::canonical(pattern);
    let mut glob = GlobBuilder::new(&pattern);
    glob.literal_separator(true).case_insensitive(!cfg!(target_os = "linux"));
    Ok(glob.build()?.compile_matcher())
}

fn real(path: &Path) -> PathBuf {
    PathBuf::from(&*text::canonical(&files::landing_place(path).to_string_lossy()))
}
