//! `wrapup learn review`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};
use wrapup::base::text;
use wrapup::features::learn::{self, Change, Export, FILE_NAME, Review};
use wrapup::{Error, Result};

use super::args::EvidenceArgs;
use crate::output::{BAD, FAINT, GOOD, STRONG, plain, styled, warn};
use crate::{Context, input};

const NEIGHBOURS: usize = 2;
const CITED_CHARS: usize = 2000;
const NEIGHBOUR_CHARS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    evidence: EvidenceArgs,
    /// The proposal, in the project
    #[arg(long, value_name = "FILE")]
    proposal: PathBuf,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    learn::require_person(env, io::stdin().is_terminal() && io::stdout().is_terminal())?;
    let (workspace, export) = args.evidence.open(env)?;
    let review = Review::open(&workspace, &export, &env.resolve(&args.proposal))?;
    show_diff(review.before(), &review.after);

    let (changes, mut accepted) = (review.changes(), Vec::new());
    for (number, change) in (1..).zip(&changes) {
        say!("\n{}", styled(STRONG, format_args!("Change {number} of {}", changes.len())));
        show_change(change, &export);
        if ask(change)? {
            accepted.push(change.id.clone());
        }
    }
    out.report(&review.approve(accepted)?, |done| {
        let Some(approval) = &done.approval else { return say!("\nNothing was approved.") };
        say!("\nApproved {}. To change {FILE_NAME}, run:", done.accepted.join(", "));
        let files = [("--proposal", done.proposal.as_path()), ("--approval", approval)];
        say!("  {}", plain(args.evidence.next_command(env, &workspace, "apply", &files)));
    })
}

fn show_diff(before: &str, after: &str) {
    say!("{}", styled(STRONG, format_args!("{FILE_NAME}, if you approve everything")));
    for hunk in TextDiff::from_lines(before, after).unified_diff().iter_hunks() {
        say!("{}", styled(FAINT, hunk.header()));
        for line in hunk.iter_changes() {
            show_lines(line.tag(), line.value());
        }
    }
}

fn show_lines(tag: ChangeTag, lines: &str) {
    let style = match tag {
        ChangeTag::Delete => BAD,
        ChangeTag::Insert => GOOD,
        ChangeTag::Equal => Style::new(),
    };
    for line in lines.lines() {
        say!("{}", styled(style, format_args!("{tag}{line}")));
    }
}

fn show_change(change: &Change, export: &Export) {
    for (tag, lesson) in [(ChangeTag::Delete, &change.old), (ChangeTag::Insert, &change.new)] {
        lesson.iter().for_each(|lesson| show_lines(tag, &lesson.to_string()));
    }
    for &cited in &change.cited_lines {
        say!();
        for (number, line) in export.around(cited, NEIGHBOURS) {
            let (mark, style, room) = if number == cited {
                ('>', STRONG, CITED_CHARS)
            } else {
                (' ', FAINT, NEIGHBOUR_CHARS)
            };
            // A line of the export stays one line here, so that it cannot pose as another.
            let line = plain(text::head(line, room)).replace('\n', "␍");
            say!("{}", styled(style, format_args!("{mark} {number:>5} │ {line}")));
        }
    }
    say!();
    change.warnings.iter().for_each(warn);
}

fn ask(change: &Change) -> Result<bool> {
    let verb = match (&change.old, &change.new) {
        (None, _) => "Add",
        (_, None) => "Remove",
        _ => "Replace",
    };
    let question = format!("{verb} {}? [y]es, [n]o, [q]uit:", change.id);
    loop {
        match input::ask(io::stdout(), &question).map_err(learn::hold)?.as_deref() {
            Some("y" | "yes") => return Ok(true),
            Some("n" | "no") => return Ok(false),
            Some("q" | "quit") | None => {
                return Err(Error::Hold("the review was left unfinished".to_owned()));
            }
            Some(_) => {}
        }
    }
}
