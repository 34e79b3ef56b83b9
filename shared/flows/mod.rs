//! What wrapup does, built from the steps below. A flow returns its report as data.

pub mod handoff;
pub mod learn;
pub mod recall;
pub mod recovery;
pub mod session;
pub mod threads;
