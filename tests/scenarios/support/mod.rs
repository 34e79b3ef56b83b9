//! What every scenario shares: a sandbox, and a stand-in for a client's session.

pub mod encodings;
mod sandbox;
mod session;

pub use sandbox::{CommandOutput, Sandbox, files_under, read, remove};
pub use session::Session;
