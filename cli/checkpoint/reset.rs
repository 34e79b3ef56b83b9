//! `wrapup checkpoint reset`

use std::process::ExitCode;

use serde_json::json;
use wrapup::Result;
use wrapup::session::{ReadLimit, Session, TurnEnd};

use crate::Context;
use crate::input::SessionArg;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let mut session = Session::named(env, args.session.given())?;
    session.catch_up(ReadLimit::All, TurnEnd::Unknown)?;
    let closed = session.reset_checkpoint();
    session.save()?;
    out.report(&json!({ "closed": closed }), |_| match &closed {
        Some(name) => say!("Closed {}. The next turn opens a new checkpoint.", plain(name)),
        None => say!("No checkpoint is open. The next turn opens a new one."),
    })
}
