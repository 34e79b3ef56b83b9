//! The new session's side: its start takes the ticket, and is given the old session.

use super::record;
use super::ticket::Ticket;
use crate::Result;
use crate::base::client::Client;
use crate::session::start::quote::quoted;
use crate::session::start::{Additions, Source, Start};
use crate::session::{Session, catalog};
use crate::store::LockWait;

/// The most that the rest of a start adds beside the record.
const RESERVED: usize = 1_400;

pub fn add_to_start(start: &Start<'_>, additions: &mut Additions) -> Result<()> {
    if start.source != Source::Startup || start.is_rehearsal {
        return Ok(());
    }
    let Some(ticket) = Ticket::take(start.space.env, start.client, start.folder, start.token)?
    else {
        return Ok(());
    };
    let old = catalog::find(start.space, &ticket.session)?;
    let beside = additions.handoff.iter().chain(&additions.thread).map(String::len).sum::<usize>();
    let fits = |text: &str| fits(start.client, text, RESERVED + beside);
    additions.replacement = Some(record::at_length(&old, fits));
    let title = quoted(old.title.as_deref().unwrap_or("untitled"), 80);
    additions.banner.push(format!("wrapup: this session continues {title}"));

    let mut new = Session::of_token(start.space, start.token, LockWait::Hook)?;
    new.record.continued_from = old.token;
    new.save()
}

/// Beyond its limit a client shows the model only a preview of a start's context.
fn fits(client: Client, text: &str, taken: usize) -> bool {
    match client {
        Client::Claude => text.encode_utf16().count() + taken <= 10_000,
        Client::Codex => text.len() + taken <= 10_000,
        // It has no limit, but the model's attention has.
        Client::Gemini => text.len() + taken <= 40_000,
    }
}
