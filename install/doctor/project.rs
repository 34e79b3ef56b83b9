//! Whether the project's store holds more than one project.

use wrapup::features::projects::advice::{self, HOW_TO_PART};
use wrapup::session::Workspace;

use super::Finding;

/// Says nothing of a project that has always had one origin.
pub fn examine(space: &Workspace<'_>) -> Option<Finding> {
    let project = &space.project;
    if advice::is_mixed(project) {
        let checkouts = project.members().iter().filter_map(|member| {
            Some(format!("{} ({})", space.env.display(&member.path), member.origin.as_ref()?))
        });
        let message = format!("one store holds {}", Vec::from_iter(checkouts).join(" and "));
        return Some(Finding::warning("project", message, HOW_TO_PART));
    }
    (project.origins().len() > 1).then(|| {
        let message = format!(
            "it has had the origins {}; if its logs mix two projects, {HOW_TO_PART}, or there \
             `wrapup project join {} --only SESSION…`",
            project.origins().join(", "),
            project.id
        );
        Finding::ok("project", message)
    })
}
