//! Registers wrapup with a client, and checks that it works. Nothing here prints.

pub mod doctor;
mod json;
pub mod plan;
mod programs;
mod receipt;
mod settings;
mod skills;
pub mod target;
