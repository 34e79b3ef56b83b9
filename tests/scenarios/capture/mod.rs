//! The three hooks.

mod briefing;
mod footprint;
mod identity;
mod in_git;
mod kept_out;
mod lifecycle;
mod privacy;
mod projects;
mod protocol;
mod removed;
mod repository;
mod rollback;
mod transcripts;
pub mod true_now;
mod work;
