//! The new session's side: its start takes the ticket, and is given the old session.

use super::record;
use super::ticket::Ticket;
use crate::Result;
use crate::base::client::Client;
use crate::session::start::quote::quoted;
use crate::session::start::{Additions, Source, Start, briefing};
use crate::session::{Session, catalog};
use crate::store::LockWait;

/// For the token and the advice of a start.
const RESERVED: usize = 500;

pub(crate) fn add_to_start(start: &Start<'_>, additions: &mut Additions) -> Result<()> {
    if start.source != Source::Startup || start.is_rehearsal {
        return Ok(());
    }
    let Some(ticket) = Ticket::take(start.space.env, start.client, start.folder)? else {
        return Ok(());
    };
    let old = catalog::find(start.space, &ticket.session)?;
    let now = briefing::repository_now(start, &old.document);
    let beside = briefing::beside_replacement(start, additions);
    let fits = |text: &str| length(start.client, [text, &beside]) + RESERVED <= limit(start.client);
    additions.replacement = Some(record::at_length(&old, &now, fits));
    let title = quoted(old.title.as_deref().unwrap_or("untitled"), 80);
    additions.banner.push(format!("wrapup: this session continues {title}"));

    let mut new = Session::of_token(start.space, start.token, LockWait::Hook)?;
    new.record.continued_from = old.token;
    new.save()
}

/// Beyond this a client shows the model only a preview of a start's context.
fn limit(client: Client) -> usize {
    match client {
        Client::Claude | Client::Codex => 10_000,
        // It has no limit, but the model's attention has.
        Client::Gemini => 40_000,
    }
}

/// In the unit that the client counts.
fn length(client: Client, texts: [&str; 2]) -> usize {
    let units = |text: &str| match client {
        Client::Claude => text.encode_utf16().count(),
        Client::Codex | Client::Gemini => text.len(),
    };
    texts.into_iter().map(units).sum()
}
