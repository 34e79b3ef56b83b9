//! Shows a long text one screen at a time.

use std::io::Write;
use std::process::{Command, Stdio};

use dialoguer::console::Term;

/// Longer lines are hard to read.
const MAX_COLUMNS: usize = 100;

/// How wide to lay text out, if stdout is a terminal.
pub fn columns() -> Option<usize> {
    let terminal = Term::stdout();
    terminal.is_term().then(|| usize::from(terminal.size().1).min(MAX_COLUMNS))
}

/// Prints styled text, through `pager` (the value of `PAGER`) or `less` if it needs more than a
/// screen. If that program is missing, it is printed all the same.
pub fn show(text: &str, pager: Option<&str>) {
    let fits = text.lines().count() < usize::from(Term::stdout().size().0);
    if fits || run(text, pager.unwrap_or("less")).is_none() {
        say!("{}", text.trim_end());
    }
}

fn run(text: &str, pager: &str) -> Option<()> {
    let words = shlex::split(pager)?;
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    // Colours are passed through, and the text stays on the screen afterwards.
    let is_less = std::path::Path::new(program).file_stem().is_some_and(|name| name == "less");
    command.args(is_less.then_some("-RX")).args(arguments);
    let mut child = command.stdin(Stdio::piped()).spawn().ok()?;
    let has_colour =
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    let text =
        if has_colour { text.to_owned() } else { anstream::adapter::strip_str(text).to_string() };
    // A reader who quits early closes the pipe, which is no failure.
    let _ = child.stdin.take()?.write_all(text.as_bytes());
    child.wait().ok().map(drop)
}
