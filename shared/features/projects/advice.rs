//! What to tell the user where projects may be wrongly together, or wrongly apart.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::store::Project;
use crate::store::state::notices::Notices;
use crate::{Env, Result};

pub const HOW_TO_PART: &str = "run `wrapup project part` in the checkout that should leave";

#[derive(Debug, Serialize)]
pub struct Description {
    pub id: String,
    pub root: PathBuf,
    pub store: PathBuf,
    pub logs: usize,
    pub checkouts: Vec<Place>,
    /// Every origin that it has had.
    pub origins: Vec<String>,
    pub mixed: bool,
    /// Projects that are kept apart from it, but might be the same.
    pub related: Vec<Related>,
}

#[derive(Debug, Serialize)]
pub struct Place {
    pub path: PathBuf,
    pub origin: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Related {
    pub id: String,
    pub root: PathBuf,
    pub reason: &'static str,
}

pub fn describe(env: &Env, project: &Project) -> Result<Description> {
    let members = project.members().iter();
    Ok(Description {
        id: project.id.clone(),
        root: project.root.clone(),
        store: project.store().root,
        logs: project.store().logs()?.len(),
        checkouts: members
            .map(|it| Place { path: it.path.clone(), origin: it.origin.clone() })
            .collect(),
        origins: project.origins().to_vec(),
        mixed: is_mixed(project),
        related: related(env, project)?,
    })
}

/// Whether checkouts with different origins share it, as the first release allowed.
pub fn is_mixed(project: &Project) -> bool {
    let members = project.members().iter().filter(|member| !member.pinned);
    members.filter_map(|member| member.origin.as_ref()).collect::<BTreeSet<_>>().len() > 1
}

/// One whose logs the user has parted from it, or that has none, is no cause for doubt.
fn related(env: &Env, project: &Project) -> Result<Vec<Related>> {
    let mut related = Vec::new();
    for (other, reason) in project.relatives(env)? {
        let store = other.restored_as(project).as_ref().unwrap_or(&other).store();
        let is_out_of_reach = other.is_adopted() && store.root == other.home;
        let has_sessions = store.session_dir().is_dir() || store.checkpoint_dir().is_dir();
        if !project.record.apart && !other.record.apart && has_sessions && !is_out_of_reach {
            related.push(Related { id: other.id, root: other.root, reason });
        }
    }
    Ok(related)
}

/// The lines of the banner that the user has not seen yet.
pub(crate) fn news(env: &Env, project: &Project) -> Result<Vec<String>> {
    let (mut notices, mut lines) = (Notices::read(env), Vec::new());
    if is_mixed(project) && notices.first_time(&format!("mixed {}", project.id)) {
        lines.push("checkouts with different origins share these logs → wrapup doctor".to_owned());
    }
    let mut others = related(env, project)?;
    others.retain(|other| notices.first_time(&format!("apart {} {}", project.id, other.id)));
    lines.extend(others.first().map(|Related { id, root, reason }| {
        format!(
            "the sessions of {} are kept apart, though {reason}; if it is this project \
             → wrapup project join {id}",
            env.display(root)
        )
    }));
    if !lines.is_empty() {
        notices.save(env)?;
    }
    Ok(lines)
}
