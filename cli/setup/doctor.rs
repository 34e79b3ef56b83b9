//! `wrapup doctor`

use std::process::ExitCode;

use serde::Serialize;
use wrapup::{Result, VERSION};

use crate::Context;
use crate::install::doctor::{self, Finding, Status};
use crate::output::{self, BAD, GOOD, NOTICE, plain, styled};

#[derive(Serialize)]
struct Report {
    version: &'static str,
    os: &'static str,
    healthy: bool,
    /// What `--fix` mended.
    fixed: Vec<String>,
    findings: Vec<Finding>,
}

pub fn run(fix: bool, Context { env, out }: &Context) -> Result<ExitCode> {
    let (findings, fixed) =
        if fix { doctor::mend(env, output::warn) } else { (doctor::examine(env), Vec::new()) };
    let healthy = findings.iter().all(|finding| finding.status != Status::Problem);
    out.report(
        &Report { version: VERSION, os: std::env::consts::OS, healthy, fixed, findings },
        print,
    )?;
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(report: &Report) {
    for message in &report.fixed {
        say!("{} {}", styled(GOOD, "fixed  "), plain(message));
    }
    for finding in &report.findings {
        let label = match finding.status {
            Status::Ok => styled(GOOD, "ok     "),
            Status::Warning => styled(NOTICE, "warning"),
            Status::Problem => styled(BAD, "problem"),
        };
        say!("{label} {:11} {}", finding.check, plain(&finding.message));
        if let Some(remedy) = &finding.remedy {
            say!("{:19} → {}", "", plain(remedy));
        }
    }
    if report.findings.iter().any(|finding| finding.fix.is_some()) {
        say!("\n`wrapup doctor --fix` applies the safe remedies.");
    }
}
