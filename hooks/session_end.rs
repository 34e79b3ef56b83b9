//! SessionEnd hook: folds this session's checkpoints into its log.

fn main() -> std::process::ExitCode {
    wrapup::hook::run(env!("CARGO_BIN_NAME"), wrapup::hook::on_session_end)
}
