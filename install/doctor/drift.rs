//! Does wrapup still understand what the client writes? The clients change their formats often.

use wrapup::Result;
use wrapup::facts::model::RequestKind;
use wrapup::facts::{self, FullRead, Rules};
use wrapup::transcript::{Found, Survey};

use super::Finding;

const CHECK: &str = "transcript";
const NAMES_SHOWN: usize = 8;
const NAME_CHARS: usize = 60;

/// Compares the first of these sessions in which anything happened with what was drawn from it.
pub fn examine(
    newest_first: impl Iterator<Item = Found>,
    rules: &Rules,
) -> Result<Option<Finding>> {
    for found in newest_first {
        let survey = Survey::of(&found.path)?;
        if survey.model_steps == 0 && survey.unknown_rows.is_empty() {
            continue;
        }
        let read = facts::read_full(&found.path, rules)?;
        let version = survey.version.as_deref().map(|it| format!(" {}", name(it)));
        let client = format!("{}{}", survey.client.name(), version.unwrap_or_default());
        let Some(gap) = gap(&survey, &read) else {
            return Ok(Some(Finding::ok(CHECK, format!("what {client} writes is understood"))));
        };
        let unknown = [("rows", &survey.unknown_rows), ("tools", &survey.unknown_tools)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(kind, names)| {
                let names: Vec<_> = names.iter().take(NAMES_SHOWN).map(|it| name(it)).collect();
                format!("; unknown {kind}: {}", names.join(", "))
            });
        let message =
            format!("in the newest session of {client}, {gap}{}", String::from_iter(unknown));
        let remedy = "update wrapup, or report this line; `wrapup sweep` can read the session again while the client keeps it";
        return Ok(Some(Finding::warning(CHECK, message, remedy)));
    }
    Ok(None)
}

/// An unknown row or tool is no cause for alarm while the session's story still comes out.
fn gap(survey: &Survey, read: &FullRead) -> Option<&'static str> {
    let kinds = read.turns.iter().filter(|turn| !turn.housekeeping).map(|turn| turn.request.kind);
    let is_unknown = |kind| matches!(kind, RequestKind::Unprompted | RequestKind::Unrecognized);
    let (unknown, known): (Vec<_>, Vec<_>) = kinds.partition(|kind| is_unknown(*kind));
    if survey.model_steps == 0 {
        (!survey.was_stopped).then_some("nothing that the model said or did was understood")
    } else if known.is_empty() && !unknown.is_empty() {
        Some("the model worked but no request was understood")
    } else if !read.state.changed && !survey.unknown_tools.is_empty() {
        Some("the model used tools but no change was understood")
    } else {
        None
    }
}

fn name(text: &str) -> String {
    text.escape_debug().take(NAME_CHARS).collect()
}
