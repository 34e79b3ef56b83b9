//! SessionStart hook: recovers crashed sessions and briefs the model.

fn main() -> std::process::ExitCode {
    wrapup::hook::run(env!("CARGO_BIN_NAME"), wrapup::hook::on_session_start)
}
