//! `wrapup search`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::recall::search::{self, Excerpt, Filter, Fix, Found, Hit, Options};
use wrapup::features::recall::{self, Period};

use super::layout::{self, short};
use crate::Context;
use crate::output::{FAINT, GOOD, NOTICE, STRONG, styled, warn};

const EXCERPT_CHARS: usize = 220;
/// About what a result's other lines take.
const HEADING_CHARS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// Words, of which more match better; a "quoted phrase" must match whole
    #[arg(required = true)]
    words: Vec<String>,
    /// In every project
    #[arg(long)]
    all: bool,
    /// From this day on: a date, today, yesterday, a weekday, 7d or 2w
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// Up to and including this day
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    /// Only items of these kinds
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = PossibleValuesParser::new(search::KINDS))]
    kind: Vec<String>,
    /// Only under a heading that has this in its name
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Only sessions on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Only work that changed a file with this in its path
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// At most so many results
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
    /// Print at most so many characters, with excerpts as long as that allows
    #[arg(long, value_name = "CHARS", conflicts_with = "json", value_parser = clap::value_parser!(u32).range(1000..))]
    budget: Option<u32>,
}

pub fn run(args: Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let period = Period::parse(args.since.as_deref(), args.until.as_deref(), env.today())?;
    let file = args.file.map(|file| recall::path_in_logs(env, &file));
    let filter =
        Filter { period, kinds: args.kind, section: args.section, branch: args.branch, file };
    let (limit, budget) = (args.limit.get(), args.budget.map(|chars| chars as usize));
    let share = budget.map_or(0, |budget| (budget / limit).saturating_sub(HEADING_CHARS));
    let options = Options { filter, limit, excerpt_chars: share.max(EXCERPT_CHARS) };
    let found = search::search(&recall::workspaces(env, args.all)?, &args.words, &options)?;
    found.warnings.iter().for_each(warn);
    out.report(&found, |found| {
        let mut room = budget.unwrap_or(usize::MAX);
        for block in blocks(found, args.all, env) {
            let length = anstream::adapter::strip_str(&block).to_string().chars().count() + 1;
            let Some(left) = room.checked_sub(length) else { break };
            room = left;
            say!("{block}");
        }
    })
}

fn blocks(found: &Found, all: bool, env: &wrapup::Env) -> Vec<String> {
    if found.hits.is_empty() {
        let wider = if all { "" } else { " `--all` searches every project." };
        return vec![format!("Nothing found in {}.{wider}", count(found.searched, "log"))];
    }
    let loosened = styled(NOTICE, "Nothing has that phrase. These have some of its words:\n");
    let corrected = |correction| styled(NOTICE, format!("{correction}\n"));
    let mut blocks: Vec<String> = found.corrected.iter().map(corrected).collect();
    blocks.extend(found.loosened.then_some(loosened));
    blocks.extend(found.hits.iter().map(|hit| block(hit, all, env)));
    blocks.push(styled(FAINT, "`wrapup show TOKEN` prints a whole session."));
    blocks
}

fn block(hit: &Hit, all: bool, env: &wrapup::Env) -> String {
    let session = &hit.session;
    let mut place = Vec::from_iter(hit.section.as_deref().map(|name| short(name, 40)));
    if hit.source == search::SESSION {
        place.extend(layout::whereabouts(session, all));
    } else {
        place.extend(session.path.as_ref().map(|path| short(&env.display(path), 200)));
    }
    let source =
        if hit.source == search::SESSION { String::new() } else { format!("{}: ", hit.source) };
    format!(
        "{}  {}\n  {}\n{}\n{}",
        layout::date(hit.date),
        styled(STRONG, source + &layout::title(session)),
        styled(FAINT, place.join(" · ")),
        highlighted(&hit.excerpt),
        hit.fix.as_ref().map(fix_lines).unwrap_or_default(),
    )
}

fn fix_lines(Fix { command, passed_after, turn_changed, remark, .. }: &Fix) -> String {
    let list = |files: &[String]| short(&files.join(", "), 200);
    let outcome = match passed_after.as_deref() {
        None if turn_changed.is_empty() => "was not seen to pass".to_owned(),
        None => format!("was not seen to pass; that turn changed {}", list(turn_changed)),
        Some([]) => "passed later, with no edit in between".to_owned(),
        Some(files) => format!("passed after changes to {}", list(files)),
    };
    let remark = remark.as_ref().map(|said| format!("  Said at the time: {}\n", short(said, 300)));
    let style = if passed_after.is_some() { GOOD } else { FAINT };
    let line = styled(style, format!("→ `{}` {outcome}", short(command, 80)));
    format!("  {line}\n{}", remark.unwrap_or_default())
}

fn highlighted(Excerpt { text, matches }: &Excerpt) -> String {
    let line = |line: std::ops::Range<usize>| {
        let (mut shown, mut at) = ("  ".to_owned(), line.start);
        for span in matches.iter().filter(|span| span.start < line.end && span.end > line.start) {
            let (start, end) = (span.start.max(at), span.end.min(line.end));
            shown.extend([&text[at..start], &styled(NOTICE.bold(), &text[start..end])]);
            at = end;
        }
        shown + &text[at..line.end]
    };
    layout::lines(text, 2).into_iter().map(line).collect::<Vec<_>>().join("\n")
}
