//! Outside programs and services. No hook calls them.

pub mod git;
pub mod memories;
pub mod services;
