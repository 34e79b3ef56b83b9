//! `wrapup config`

use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use serde_json::Value;
use wrapup::Result;
use wrapup::session::Workspace;

use crate::Context;
use crate::install::doctor::hidden;
use crate::output::{self, FAINT, plain, styled};

#[derive(Serialize)]
struct Report {
    file: PathBuf,
    settings: Vec<Setting>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Setting {
    key: String,
    value: Value,
    /// The file that set it; none for a default.
    origin: Option<PathBuf>,
}

pub fn run(Context { env, out }: &Context) -> Result<ExitCode> {
    let config = Workspace::here(env)?.config;
    let setting = |(key, value): (String, Value)| {
        let origin = config.origins.get(&key).cloned();
        let value = if origin.is_some() { hidden::setting(&key, value) } else { value };
        Setting { key, value, origin }
    };
    let report = Report {
        file: env.config_file.clone(),
        settings: config.keys().into_iter().map(setting).collect(),
        problems: hidden::config_problems(&config),
    };
    out.report(&report, |report| {
        say!("{}", styled(FAINT, format_args!("# Yours go in {}", env.display(&report.file))));
        for Setting { key, value, origin } in &report.settings {
            let origin = origin.as_ref().map_or("default".to_owned(), |file| env.display(file));
            let line = if value.is_null() {
                format!("# {key} is not set")
            } else {
                format!("{key} = {value}")
            };
            say!("{:44} {}", plain(line), styled(FAINT, format_args!("# {origin}")));
        }
        report.problems.iter().for_each(output::warn);
    })
}
