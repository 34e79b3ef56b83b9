//! Serena: plain Markdown files in `.serena/memories/`. A project is never created.

use std::path::{Path, PathBuf};

use super::{Memory, Presence, Site, settings};
use crate::base::files;
use crate::{Env, Error, Result};

struct Serena {
    folder: PathBuf,
    /// The project's settings, the stronger first.
    project_settings: [PathBuf; 2],
    user_settings: PathBuf,
}

fn user_settings(env: &Env) -> PathBuf {
    let home = env.path_var("SERENA_HOME").unwrap_or_else(|| env.home.join(".serena"));
    home.join("serena_config.yml")
}

/// As Serena finds it: where the user's settings put it if it exists there, else in the project.
fn data_folder(env: &Env, dir: &Path) -> PathBuf {
    let settings = settings::yaml(&user_settings(env));
    let moved = settings["project_serena_folder_location"].as_str().map(|template| {
        let named = template.replace("$projectFolderName", &files::name_of(dir));
        dir.join(named.replace("$projectDir", &dir.to_string_lossy()))
    });
    moved.filter(|folder| folder.is_dir()).unwrap_or_else(|| dir.join(".serena"))
}

pub(super) fn is_project(env: &Env, dir: &Path) -> bool {
    data_folder(env, dir).join("project.yml").is_file()
}

pub(super) fn memories_of(env: &Env, dir: &Path) -> PathBuf {
    data_folder(env, dir).join("memories")
}

pub(super) fn find(site: &Site, warnings: &mut Vec<String>) -> Result<Presence> {
    let env = site.env;
    let dir = files::landing_place(site.serena_dir.unwrap_or(site.primary));
    if site.serena_dir.is_some() && !is_project(env, &dir) {
        let cause = "it is not a Serena project (no .serena/project.yml); nothing was written";
        return Err(Error::bad_file(&dir, cause, "give --serena the folder that holds .serena"));
    }
    let (here, folder) = (&env.cwd, memories_of(env, &dir));
    let elsewhere = files::landing_place(&memories_of(env, here)) != files::landing_place(&folder);
    if site.serena_dir.is_none() && is_project(env, here) && elsewhere {
        warnings.push(format!(
            "{} is another Serena project, which will not list this checkpoint; \
             pass `--serena .` to save it there",
            here.display()
        ));
    }
    if !is_project(env, &dir) {
        return Ok(Presence::Absent(format!("{} has no .serena/project.yml", dir.display())));
    }
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        let what = if folder.exists() { "not a folder" } else { "a broken link" };
        let cause = format!("it is {what}; nothing was written");
        return Err(Error::bad_file(&folder, cause, "repair or remove it, and save again"));
    }
    let project_settings = ["project.local.yml", "project.yml"].map(|it| folder.with_file_name(it));
    let user_settings = user_settings(env);
    Ok(Presence::There(Box::new(Serena { folder, project_settings, user_settings })))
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
        for key in ["read_only_memory_patterns", "ignored_memory_patterns"] {
            let listed_in = |file| Some((file, settings::yaml(file)[key].as_array()?.clone()));
            // The local list replaces the project's, and the user's adds to either.
            let of_project = self.project_settings.iter().map(PathBuf::as_path).find_map(listed_in);
            for (file, patterns) in of_project.into_iter().chain(listed_in(&self.user_settings)) {
                if patterns.iter().filter_map(|pattern| pattern.as_str()).any(matches) {
                    let cause = format!("its {key} cover the memory `{name}`");
                    return Err(Error::bad_file(file, cause, "choose another label"));
                }
            }
        }
        Ok(())
    }
}
