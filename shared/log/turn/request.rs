//! What began a turn: the words of its heading, and the line that says who sent it.

use crate::base::text::{head, one_line};
use crate::facts::model::{Request, RequestKind};
use crate::log::heading;

/// A request up to the first length is its turn's heading; a longer one is quoted under its start.
const UNCUT_TITLE_CHARS: usize = 160;
const TITLE_CHARS: usize = 80;
const NO_REQUEST: &str = "(no request)";
const IMAGE: &str = "(an image)";
const CARRY_OUT: &str = "Carry out the plan";

/// The line under the heading, for a request that the person did not type.
const ORIGINS: [(RequestKind, &str); 6] = [
    (RequestKind::Pasted, "_Pasted._"),
    (RequestKind::Scheduled, "_Sent by a timer._"),
    (RequestKind::Goal, "_Sent by the client, for a goal that was set._"),
    (RequestKind::Channel, "_Sent through a channel._"),
    (RequestKind::Peer, "_Sent by another agent._"),
    (RequestKind::Unrecognized, "_Sent in a way that wrapup does not know._"),
];

pub(super) fn title(request: &Request) -> String {
    let text = request.text.as_str();
    let start = &text[..text.floor_char_boundary(TITLE_CHARS * 10)];
    if request.kind == RequestKind::CarriedPlan {
        let name = start.lines().find_map(heading::split).map_or("", |(_, name)| name);
        let name = name.strip_prefix("Plan:").unwrap_or(name).trim();
        head(format!("{CARRY_OUT}: {name}").trim_end_matches([':', ' ']), TITLE_CHARS).into_owned()
    } else if text.trim().is_empty() {
        if request.kind == RequestKind::Image { IMAGE } else { NO_REQUEST }.to_owned()
    } else if !text.contains('\n') && head(text, UNCUT_TITLE_CHARS) == text {
        one_line(text)
    } else {
        head(&one_line(start), TITLE_CHARS).into_owned()
    }
}

/// Whether the heading alone would not give the request back.
pub(super) fn needs_quote(request: &Request, title: &str) -> bool {
    let looks_like_ours = [NO_REQUEST, IMAGE].contains(&title) || title.starts_with(CARRY_OUT);
    (title != request.text || looks_like_ours) && !request.text.trim().is_empty()
}

pub(super) fn origin_line(kind: RequestKind) -> Option<&'static str> {
    ORIGINS.iter().find(|(known, _)| *known == kind).map(|(_, line)| *line)
}

pub(super) fn origin_in(line: &str) -> Option<RequestKind> {
    ORIGINS.iter().find(|(_, known)| *known == line).map(|(kind, _)| *kind)
}

/// The request of a turn with this title and quote. A carried plan is taken from its `plans`.
pub(super) fn read(title: &str, quoted: Option<String>, plans: &mut Vec<String>) -> Request {
    let (kind, text) = match quoted {
        None if title == NO_REQUEST => (RequestKind::Unprompted, String::new()),
        None if title == IMAGE => (RequestKind::Image, String::new()),
        None if title.starts_with(CARRY_OUT) && !plans.is_empty() => {
            (RequestKind::CarriedPlan, plans.remove(0))
        }
        quoted => {
            let text = quoted.unwrap_or_else(|| title.to_owned());
            (kind_of_typed(&text), text)
        }
    };
    Request { kind, text }
}

/// A command reads `/name args`, and a shell input `!command`.
fn kind_of_typed(text: &str) -> RequestKind {
    match text.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next()) {
        Some(name) if !name.is_empty() && !name.contains(['/', '.']) => RequestKind::SlashCommand,
        _ if text.starts_with('!') => RequestKind::ShellInput,
        _ => RequestKind::Typed,
    }
}
