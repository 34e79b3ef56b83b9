//! The three hooks.

mod briefing;
mod lifecycle;
mod privacy;
mod projects;
mod protocol;
mod transcripts;
