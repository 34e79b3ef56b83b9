//! Two lines in the user's crontab, known by their last words. Every other line is kept.

use wrapup::{Error, Result};

use super::step::{Step, execute, failure};
use super::{Job, State};

const MARK: &str = "# wrapup sweep";

/// `None` where there is no cron. A table that cannot be read is never taken for an empty one.
fn table() -> Result<Option<String>> {
    let command = ["crontab", "-l"];
    let Some(output) = wrapup::base::error::if_present(execute(&command, ""))? else {
        return Ok(None);
    };
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() && !said.contains("no crontab") && !said.contains("No such file") {
        return Err(failure(&command, &output));
    }
    String::from_utf8(output.stdout).map(Some).map_err(|_| {
        Error::failed(
            "your crontab is not UTF-8, so it was left alone",
            "mend it with `crontab -e`",
        )
    })
}

fn is_ours(line: &str) -> bool {
    line.trim_end().ends_with(MARK)
}

fn other_lines(table: &str) -> String {
    let lines = table.split_terminator('\n').filter(|line| !is_ours(line));
    lines.flat_map(|line| [line, "\n"]).collect()
}

pub fn state() -> Result<State> {
    let table = table()?.unwrap_or_default();
    let ours: Vec<_> = table.lines().filter(|line| is_ours(line)).collect();
    Ok(State::of_files(!ours.is_empty(), || ours.iter().any(|line| !line.starts_with('#'))))
}

pub fn install(job: &Job) -> Result<Vec<Step>> {
    let table = table()?.ok_or_else(|| {
        Error::failed(
            "there is neither a systemd user manager nor cron here",
            "install cron, or run `wrapup sweep --all` from a scheduler of your own",
        )
    })?;
    // cron ends a command at a bare `%`, and takes the backslash before one away.
    let quote = |word: &str| format!("'{}'", word.replace('\'', r"'\''").replace('%', r"'\%'"));
    let vars = job.vars.iter().map(|(name, value)| format!("{name}={}", quote(value)));
    let words: Vec<_> = vars.chain(job.command.iter().map(|word| quote(word))).collect();
    let command = format!("{} >/dev/null {MARK}", words.join(" "));
    let wanted =
        format!("{}@reboot sleep 120; {command}\n0 */4 * * * {command}\n", other_lines(&table));
    Ok(if wanted == table { Vec::new() } else { vec![Step::feed(&["crontab", "-"], wanted)] })
}

pub fn remove() -> Result<Vec<Step>> {
    Ok(vec![Step::feed(&["crontab", "-"], other_lines(&table()?.unwrap_or_default()))])
}
