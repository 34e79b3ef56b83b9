//! `wrapup demo`

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;
use crate::install::rehearsal::demo;
use crate::output::{FAINT, STRONG, plain, styled};

pub fn run(Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&demo::run(env)?, |demo| {
        say!("Three made-up sessions, played through the real hooks in a scratch folder.");
        scene("1. You fix a bug and exit. The session is now this log:", body(&demo.log));
        scene("2. You start again, and the model is told:", &demo.after_exit.briefing);
        scene(
            "3. The client is killed in its second turn. This checkpoint is on disk:",
            body(&demo.checkpoint),
        );
        scene("4. At the next start you see:", &demo.after_crash.banner);
        scene("5. The model is told:", &demo.after_crash.briefing);
        scene(
            "6. The recovered log has the turn that was cut off, too:",
            body(&demo.recovered_log),
        );
        say!("\nThe scratch folder is gone. To keep your own sessions: wrapup install");
    })
}

fn body(document: &str) -> &str {
    document.split_once("\n---\n").map_or(document, |(_, body)| body)
}

/// Shows Markdown as a viewer would: without its comments.
fn scene(caption: &str, text: &str) {
    say!("\n{}\n", styled(STRONG, caption));
    let mut lines: Vec<_> =
        text.trim().lines().filter_map(|line| line.split("<!--").next()).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    for line in lines {
        say!("  {} {}", styled(FAINT, "│"), plain(line));
    }
}
