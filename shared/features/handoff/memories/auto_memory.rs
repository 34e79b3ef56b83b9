//! Claude Code's auto-memory: one file, and one line in the index that every session loads.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{self, fill};
use super::{Memory, Presence, Site, title_case};
use crate::Result;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES};
use crate::base::frontmatter::RawFrontmatter;

const INDEX: &str = "MEMORY.md";
/// The client reads no further than this into the index.
const INDEX_LINES: usize = 200;
const INDEX_BYTES: usize = 25_000;

struct AutoMemory {
    folder: PathBuf,
}

pub(super) fn find(site: &Site, even_if_off: bool) -> Presence {
    let env = site.env;
    // The client passes over a settings file that does not parse.
    let read = |file: &Path| settings::json(file, MAX_CONFIG_BYTES).unwrap_or_default();
    let layers = settings::of_claude(site).map(|f| (read(&f), f));
    let switch = env.var("CLAUDE_CODE_DISABLE_AUTO_MEMORY").map(str::to_lowercase);
    let setting =
        layers.iter().find_map(|(json, f)| Some((json["autoMemoryEnabled"].as_bool()?, f)));
    match (switch.as_deref(), setting) {
        _ if even_if_off => {}
        (Some("1" | "true" | "yes" | "on"), _) => {
            return Presence::Absent("CLAUDE_CODE_DISABLE_AUTO_MEMORY turns it off".to_owned());
        }
        (Some("0" | "false" | "no" | "off"), _) => {}
        (_, Some((false, file))) => {
            return Presence::Absent(format!(
                "autoMemoryEnabled is false in {}",
                env.display(file)
            ));
        }
        _ => {}
    }
    let named = |(json, _): &(Value, PathBuf)| {
        let path = Path::new(json["autoMemoryDirectory"].as_str()?);
        (path.is_absolute() || path.starts_with("~")).then(|| env.resolve(path))
    };
    let [of_project @ .., of_user] = &layers;
    let folder = (of_project.iter().find_map(named).filter(|_| is_trusted(site)))
        .or_else(|| named(of_user))
        .unwrap_or_else(|| default_folder(site));
    Presence::There(Box::new(AutoMemory { folder }))
}

/// Whether the user has told the client to trust the project. Its settings arrive with a clone.
fn is_trusted(site: &Site) -> bool {
    let dir = site.env.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| site.env.home.clone());
    let state = settings::json(&dir.join(".claude.json"), MAX_DOCUMENT_BYTES).unwrap_or_default();
    let key = site.primary.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    state["projects"][key]["hasTrustDialogAccepted"] == true
}

fn default_folder(site: &Site) -> PathBuf {
    let env = site.env;
    let named = env.var("CLAUDE_CONFIG_DIR").and(env.var("CLAUDE_CODE_PROJECT_DIR_NAME"));
    let name = named.map_or_else(|| slug(&site.primary.to_string_lossy()), str::to_owned);
    env.claude_dir().join("projects").join(name).join("memory")
}

/// The client's folder name for a path. A long one is cut, and ends in a hash of the whole path.
fn slug(path: &str) -> String {
    const MAX: usize = 200;
    let plain =
        |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = path.encode_utf16().map(plain).collect();
    if slug.len() <= MAX {
        return slug;
    }
    let hash =
        path.encode_utf16().fold(0i32, |sum, unit| sum.wrapping_mul(31).wrapping_add(unit.into()));
    let places = std::iter::successors(Some(hash.unsigned_abs()), |n| (*n >= 36).then_some(n / 36));
    let digits: Vec<char> = places.filter_map(|n| char::from_digit(n % 36, 36)).collect();
    format!("{}-{}", &slug[..MAX], digits.iter().rev().collect::<String>())
}

impl Memory for AutoMemory {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn file_stem(&self, name: &str) -> String {
        name.replace('_', "-")
    }

    fn describe(&self, name: &str, _path: &Path, front: &mut RawFrontmatter) {
        fill(front, "name", &self.file_stem(name));
        fill(
            front,
            "description",
            &format!("Checkpoints of the work on {}, newest first", title_case(name)),
        );
        if !front.has("metadata") && !front.has("type") {
            front.set("metadata", "\n  type: project");
        }
    }

    fn announce(&self, name: &str, path: &Path) -> Result<Option<String>> {
        let hidden =
            self.edit_index(|index| with_line(index, &title_case(name), &files::name_of(path)))?;
        Ok(hidden.then(|| {
            format!(
                "{} is past the {INDEX_LINES} lines or 25 KB that the client reads, so this \
                 checkpoint's line went first and the last lines are not read; shorten it",
                self.folder.join(INDEX).display()
            )
        }))
    }

    fn withdraw(&self, path: &Path) -> Result<()> {
        let link = format!("]({})", files::name_of(path));
        self.edit_index(|index| {
            (index.split_inclusive('\n').filter(|line| !line.contains(&link)).collect(), ())
        })
    }
}

impl AutoMemory {
    fn edit_index<T>(&self, edit: impl FnOnce(&str) -> (String, T)) -> Result<T> {
        let index = self.folder.join(INDEX);
        let bytes = if_present(files::read(&index, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
        let (text, encoding) = files::decode(&index, &bytes)?;
        let (edited, outcome) = edit(&text);
        if edited != text {
            files::write(&index, &encoding.encode(&edited))?;
        }
        Ok(outcome)
    }
}

/// The index with a line for `file` where the client reads it, and whether that hides another line.
fn with_line(index: &str, title: &str, file: &str) -> (String, bool) {
    let is_read = |lines: &[&str]| {
        lines.len() <= INDEX_LINES
            && lines.iter().map(|line| line.len() + 1).sum::<usize>() <= INDEX_BYTES
    };
    let (link, new) =
        (format!("]({file})"), format!("- [{title}]({file}) — checkpoints of this work"));
    let mut lines: Vec<&str> = index.lines().collect();
    let at = match lines.iter().position(|line| line.contains(&link)) {
        Some(at) if is_read(&lines[..=at]) => return (index.to_owned(), false),
        Some(at) => at,
        None => {
            lines.push(&new);
            lines.len() - 1
        }
    };
    let full = !is_read(&lines[..=at]);
    if full {
        let top = usize::from(at > 0 && lines[0].starts_with('#'));
        lines[top..=at].rotate_right(1);
    }
    (lines.join("\n") + "\n", full)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_added_once_and_where_it_is_read() {
        let (once, hidden) = with_line("- [A](a.md)", "B", "b.md");
        assert_eq!(
            (&*once, hidden),
            ("- [A](a.md)\n- [B](b.md) — checkpoints of this work\n", false)
        );
        assert_eq!(with_line(&once, "B", "b.md").0, once);
        for others in ["- x\n".repeat(199), format!("{}\n", "x".repeat(24_990))] {
            let (index, hidden) = with_line(&format!("# Index\n{others}"), "B", "b.md");
            assert_eq!(index, format!("# Index\n- [B](b.md) — checkpoints of this work\n{others}"));
            assert!(hidden);
        }
    }

    #[test]
    fn a_slug_counts_utf16_units() {
        assert_eq!(slug("/home/ana/tide_table/é📅"), "-home-ana-tide-table----");
    }
}
