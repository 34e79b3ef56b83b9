//! What wrapup does, built from the steps below. A flow returns its report as data.

pub mod adopt;
pub mod catalog;
pub mod fold;
pub mod handoff;
pub mod learn;
pub mod orphans;
pub mod recall;
pub mod recovery;
pub mod session;
pub mod start;
pub mod status;
pub mod threads;
mod workspace;
pub mod wrap;

pub use workspace::Workspace;
