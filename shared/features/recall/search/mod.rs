//! Finds whole items by their words.
//!
//! Every file is read once, on all cores, and scored as a whole without being parsed. Only the
//! best are then parsed, and more of them only while results are missing.

mod excerpt;
mod filter;
mod fix;
mod folded;
mod query;
mod rank;
mod source;
mod typos;
mod word;

use chrono::NaiveDate;
use rayon::prelude::*;
use serde::Serialize;

pub use excerpt::Excerpt;
pub use filter::{Filter, KINDS};
pub use fix::Fix;
pub use source::SESSION;
pub use typos::Correction;

use super::{Origin, day_of};
use crate::log::{Item, Section, body_and_day, plain_line};
use crate::session::Workspace;
use crate::{Error, Result};
use folded::Folded;
use query::Query;
use rank::Scale;
use source::{Part, Source};

/// So many more files than results are parsed, since the best file need not have the best item.
const SPARE_FILES: usize = 30;

#[derive(Debug)]
pub struct Options {
    pub filter: Filter,
    pub limit: usize,
    pub excerpt_chars: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// No item has the phrase, so these are the results for its words.
    pub loosened: bool,
    /// Nothing has these words as they were typed, so the results are for others.
    pub corrected: Vec<Correction>,
    /// How many sessions, snapshots and handoffs were read.
    pub searched: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub score: f32,
    pub date: Option<NaiveDate>,
    /// `session`, `pause` or `labelled`.
    pub source: &'static str,
    pub kind: Option<&'static str>,
    pub section: Option<String>,
    pub session: Origin,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// Where the match is in what a failed command printed.
    pub fix: Option<Fix>,
}

pub fn search(spaces: &[Workspace<'_>], words: &[String], options: &Options) -> Result<Found> {
    let query = Query::parse(words)?;
    let mut sources = Vec::new();
    for space in spaces {
        sources.extend(Source::all(space)?.into_iter().map(|source| (space, source)));
    }
    let run = |query: &Query| Search { query, options }.run(&sources);
    let found = run(&query);
    if !found.hits.is_empty() {
        return Ok(found);
    }
    let corrected = typos::corrections(&query, sources.par_iter().map(|(_, source)| source));
    let respelt = query.corrected(&corrected).filter(|_| !corrected.is_empty());
    let loose = query.loosened();
    let both = respelt.as_ref().and_then(Query::loosened);
    // The query, whether it was respelt, and whether it was loosened.
    let retries = [(respelt, true, false), (loose, false, true), (both, true, true)];
    for (query, is_respelt, loosened) in retries {
        if let Some(retried) = query.as_ref().map(run).filter(|it| !it.hits.is_empty()) {
            let corrected = if is_respelt { corrected } else { Vec::new() };
            return Ok(Found { loosened, corrected, ..retried });
        }
    }
    Ok(found)
}

type Placed<'a> = (&'a Workspace<'a>, Source);

struct Search<'a> {
    query: &'a Query,
    options: &'a Options,
}

/// What one reading of a file tells.
struct Scanned {
    frequencies: Vec<f32>,
    bytes: usize,
    day: Option<NaiveDate>,
    is_candidate: bool,
}

/// An item that matches, with all its text.
struct Scored {
    hit: Hit,
    markdown: String,
}

impl Search<'_> {
    fn run(&self, sources: &[Placed<'_>]) -> Found {
        let mut found = Found { searched: sources.len(), ..Found::default() };
        let Some((space, _)) = sources.first() else { return found };
        let mut warn = |error: Error| {
            found.warnings.extend((!error.is_not_found()).then(|| error.to_string()));
        };
        let scan = |folded: &mut Folded, source: &Placed<'_>| self.scan(source, folded);
        let scans: Vec<_> = sources.par_iter().map_init(Folded::default, scan).collect();
        let scans: Vec<_> = (sources.iter().zip(scans))
            .filter_map(|(source, scan)| Some((source, scan.map_err(&mut warn).ok()?)))
            .collect();
        let scale = self.scale(&scans, space.env.today());

        let mut candidates: Vec<_> = (scans.iter().rev().filter(|(_, scan)| scan.is_candidate))
            .map(|(source, scan)| {
                let score = scale.of_text(&scan.frequencies, scan.bytes);
                (score * scale.recency(scan.day), score, *source)
            })
            .collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (limit, mut rest, mut scored) = (self.options.limit, &candidates[..], Vec::new());
        let mut batch_size = limit.saturating_add(SPARE_FILES);
        while scored.len() < limit && !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(batch_size.min(rest.len()));
            let read =
                batch.par_iter().map(|(_, score, source)| self.items(source, *score, &scale));
            for items in read.collect::<Vec<_>>() {
                scored.extend(items.map_err(&mut warn).unwrap_or_default());
            }
            batch_size = batch_size.saturating_mul(2);
        }
        scored.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));
        let room = self.options.excerpt_chars;
        let finish = |Scored { hit, markdown }| {
            let text =
                hit.fix.as_ref().map_or_else(|| plain_line(&markdown), |it| it.error.clone());
            Hit { excerpt: Excerpt::of(&text, self.query, &scale.weights, room), ..hit }
        };
        found.hits = scored.into_iter().take(limit).map(finish).collect();
        found
    }

    fn scan(&self, (space, source): &Placed<'_>, folded: &mut Folded) -> Result<Scanned> {
        let (bytes, filter) = (source.bytes()?, &self.options.filter);
        let (body, day) = body_and_day(&bytes);
        folded.fill(body);
        let frequencies = self.query.frequencies(body, folded);
        // A day's margin, since the file has the date of the time zone that it was written in.
        let is_over = |since| day.and_then(|day| day.succ_opt()).is_some_and(|next| next < since);
        let is_candidate = self.query.is_met_by(&frequencies)
            && !filter.period.since.is_some_and(is_over)
            && filter.may_pass(space, &bytes);
        Ok(Scanned { frequencies, bytes: body.len(), day, is_candidate })
    }

    fn scale(&self, scans: &[(&Placed<'_>, Scanned)], today: NaiveDate) -> Scale {
        let having = |term| scans.iter().filter(|(_, scan)| scan.frequencies[term] > 0.0).count();
        let having: Vec<usize> = (0..self.query.terms.len()).map(having).collect();
        Scale::new(&having, scans.len(), scans.iter().map(|(_, scan)| scan.bytes).sum(), today)
    }

    /// The best items of a file that scored `whole`.
    fn items(
        &self,
        (space, source): &Placed<'_>,
        whole: f32,
        scale: &Scale,
    ) -> Result<Vec<Scored>> {
        let (mut found, parts) = (Vec::new(), source.parts(space)?);
        for part in parts.iter().filter(|part| self.options.filter.admits(part)) {
            let Part { document, origin, .. } = part;
            let names = [&origin.title, &origin.branch].map(|name| name.as_deref().unwrap_or(""));
            let named = self.frequencies(&names.join(" "));
            let whole = whole + rank::TITLE * scale.of_item(&named, 0);
            let is_own = |item: &&Item| !item.is_title();
            let preamble = document.preamble.iter().filter(is_own).map(|item| (None, item));
            let sections = (document.sections.iter())
                .flat_map(|section| section.items().map(move |item| (Some(section), item)));
            let score = |(section, item)| self.score(part, section, item, whole, scale);
            found.extend(preamble.chain(sections).filter_map(score));
        }
        let repeats = |scored: &Scored| matches!(scored.hit.kind, Some("state" | "header"));
        if !found.iter().all(repeats) {
            found.retain(|scored| !repeats(scored));
        }
        found.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));
        found.truncate(self.options.limit);
        (0..).zip(&mut found).for_each(|(nth, scored)| scored.hit.score *= rank::REPEAT.powi(nth));
        Ok(found)
    }

    fn frequencies(&self, text: &str) -> Vec<f32> {
        self.query.frequencies(text.as_bytes(), &Folded::of(text.as_bytes()))
    }

    fn score(
        &self,
        part: &Part,
        section: Option<&Section>,
        item: &Item,
        whole: f32,
        scale: &Scale,
    ) -> Option<Scored> {
        let (filter, text) = (&self.options.filter, item.searchable());
        let frequencies = self.frequencies(text);
        let days = day_of(item).map(|day| (day, day));
        let days = days.or_else(|| super::days_of(&part.document, part.origin.date));
        let is_wanted = self.query.is_met_by(&frequencies)
            && filter.period.overlaps(days)
            && filter.admits_item(part, section, item);
        is_wanted.then(|| {
            let date = days.map(|(_, last)| last);
            let own = scale.of_item(&frequencies, text.len()) * rank::importance(section, item);
            let hit = Hit {
                score: (own + whole) * scale.recency(date),
                date,
                source: part.source,
                kind: filter::kinds_of(section, item).next(),
                section: section.map(|section| section.name.clone()),
                session: part.origin.clone(),
                excerpt: Excerpt { text: String::new(), matches: Vec::new() },
                fix: Fix::of(&part.document, section, item, self.query),
            };
            Scored { hit, markdown: text.to_owned() }
        })
    }
}
