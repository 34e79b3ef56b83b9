//! The three hooks.

mod briefing;
mod footprint;
mod lifecycle;
mod privacy;
mod projects;
mod protocol;
mod transcripts;
mod true_now;
mod work;
