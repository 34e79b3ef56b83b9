//! Serena: plain Markdown files in `.serena/memories/`. A project is never created.

use std::path::{Path, PathBuf};

use super::{Memory, Presence, Site, settings};
use crate::base::files;
use crate::{Error, Result};

struct Serena {
    folder: PathBuf,
    /// The project's and the user's settings, either of which can protect a name.
    settings: [PathBuf; 2],
}

pub(super) fn is_project(dir: &Path) -> bool {
    project_file(dir).is_file()
}

fn project_file(dir: &Path) -> PathBuf {
    dir.join(".serena").join("project.yml")
}

pub(super) fn memories_of(dir: &Path) -> PathBuf {
    dir.join(".serena").join("memories")
}

pub(super) fn find(site: &Site, warnings: &mut Vec<String>) -> Result<Presence> {
    let dir = files::landing_place(site.serena_dir.unwrap_or(site.primary));
    if site.serena_dir.is_some() && !is_project(&dir) {
        let cause = "it is not a Serena project (no .serena/project.yml); nothing was written";
        return Err(Error::bad_file(&dir, cause, "give --serena the folder that holds .serena"));
    }
    let (here, folder) = (&site.env.cwd, memories_of(&dir));
    let elsewhere = files::landing_place(&memories_of(here)) != files::landing_place(&folder);
    if site.serena_dir.is_none() && is_project(here) && elsewhere {
        warnings.push(format!(
            "{} is another Serena project, which will not list this checkpoint; \
             pass `--serena .` to save it there",
            here.display()
        ));
    }
    if !is_project(&dir) {
        return Ok(Presence::Absent(format!("{} has no .serena/project.yml", dir.display())));
    }
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        let what = if folder.exists() { "not a folder" } else { "a broken link" };
        let cause = format!("it is {what}; nothing was written");
        return Err(Error::bad_file(&folder, cause, "repair or remove it, and save again"));
    }
    let home = site.env.path_var("SERENA_HOME").unwrap_or_else(|| site.env.home.join(".serena"));
    let settings = [project_file(&dir), home.join("serena_config.yml")];
    Ok(Presence::There(Box::new(Serena { folder, settings })))
}

impl Memory for Serena {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn link(&self, stem: &str) -> String {
        format!("`mem:{stem}`")
    }

    fn check_writable(&self, path: &Path) -> Result<()> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let matches = |pattern: &str| {
            regex::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(&name))
        };
        for file in &self.settings {
            let yaml = settings::yaml(file);
            for key in ["read_only_memory_patterns", "ignored_memory_patterns"] {
                let patterns = yaml[key].as_array().into_iter().flatten();
                if patterns.filter_map(|pattern| pattern.as_str()).any(matches) {
                    let cause = format!("its {key} cover the memory `{name}`");
                    return Err(Error::bad_file(file, cause, "choose another label"));
                }
            }
        }
        Ok(())
    }
}
