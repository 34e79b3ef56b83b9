//! Stop hook: brings this session's checkpoint up to date.

fn main() -> std::process::ExitCode {
    wrapup::hook::run(env!("CARGO_BIN_NAME"), wrapup::hook::on_stop)
}
