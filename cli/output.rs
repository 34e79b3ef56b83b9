//! Printing: results to stdout, the rest to stderr, colour and progress only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use wrapup::Error;
use wrapup::base::text::printable;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Prints one line to stdout. Text that came from outside goes through [`plain`] or [`styled`].
macro_rules! say {
    () => { $crate::output::line("") };
    ($($arguments:tt)*) => { $crate::output::line(format_args!($($arguments)*)) };
}

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the report as JSON if that was asked for, else calls `in_words`.
    pub fn report<T: Serialize + ?Sized>(
        &self,
        report: &T,
        in_words: impl FnOnce(&T),
    ) -> wrapup::Result<ExitCode> {
        if self.json {
            let json = serde_json::to_string_pretty(report).map_err(|error| {
                Error::failed(format!("cannot write the report as JSON: {error}"), "")
            })?;
            check_write(writeln!(io::stdout().lock(), "{json}"));
        } else {
            in_words(report);
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn line(text: impl Display) {
    check_write(writeln!(anstream::stdout().lock(), "{text}"));
}

fn check_write(result: io::Result<()>) {
    match result {
        Ok(()) => {}
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            to_stderr(BAD, "error:", format_args!("cannot write the output: {error}"));
            std::process::exit(1);
        }
    }
}

/// Text that cannot steer the terminal.
pub fn plain(text: impl Display) -> String {
    printable(&text.to_string()).into_owned()
}

/// Like [`plain`], in a style.
pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub fn warn(message: impl Display) {
    to_stderr(NOTICE, "warning:", message);
}

/// A progress bar on stderr, which draws only on a terminal.
pub fn progress(label: &'static str, steps: usize) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}");
    indicatif::ProgressBar::new(steps as u64)
        .with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()))
        .with_message(label)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Prints an error with its hint, and gives the exit status for it.
pub fn fail(error: &Error) -> ExitCode {
    to_stderr(BAD, if matches!(error, Error::Hold(_)) { "HOLD:" } else { "error:" }, error);
    if let Some(hint) = error.hint() {
        to_stderr(STRONG, "hint:", hint);
    }
    ExitCode::from(if matches!(error, Error::Hold(_) | Error::Usage { .. }) { 2 } else { 1 })
}

fn to_stderr(style: Style, label: &str, message: impl Display) {
    // With stderr gone there is nowhere left to report to.
    let _ = writeln!(anstream::stderr(), "{} {}", styled(style, label), plain(message));
}
