//! Scores: BM25 over an item and over its whole session, and a mild preference for the recent. Pure.

use chrono::NaiveDate;

use crate::log::{Heading, Item, Kind, Section};

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.6;
const USUAL_ITEM_BYTES: f32 = 600.0;
/// Today's work scores this much more than that of long ago.
const RECENCY_BONUS: f32 = 0.25;
const RECENCY_HALF_LIFE_DAYS: f32 = 30.0;
/// How much a match in a session's title or branch adds to each of its items.
pub(crate) const TITLE: f32 = 0.5;
/// Each further result from one session counts this much of the one before it.
pub(crate) const REPEAT: f32 = 0.6;

pub(crate) struct Scale {
    /// For each term, how rare it is.
    pub weights: Vec<f32>,
    usual_bytes: f32,
    today: NaiveDate,
}

impl Scale {
    /// `having` says for each term how many of the `texts` have it.
    pub(crate) fn new(having: &[usize], texts: usize, bytes: usize, today: NaiveDate) -> Self {
        let rarity = |n: &usize| (1.0 + ((texts - n) as f32 + 0.5) / (*n as f32 + 0.5)).ln();
        let usual_bytes = (bytes / texts.max(1)).max(1) as f32;
        Self { weights: having.iter().map(rarity).collect(), usual_bytes, today }
    }

    pub(crate) fn of_text(&self, frequencies: &[f32], bytes: usize) -> f32 {
        self.bm25(frequencies, bytes as f32 / self.usual_bytes)
    }

    pub(crate) fn of_item(&self, frequencies: &[f32], bytes: usize) -> f32 {
        self.bm25(frequencies, bytes as f32 / USUAL_ITEM_BYTES)
    }

    fn bm25(&self, frequencies: &[f32], relative_length: f32) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length);
        let score =
            |(found, weight): (&f32, &f32)| weight * found * (SATURATION + 1.0) / (found + damping);
        // Many of the words say more than one rare word does.
        let share =
            frequencies.iter().map(|found| found.min(1.0)).sum::<f32>() / frequencies.len() as f32;
        frequencies.iter().zip(&self.weights).map(score).sum::<f32>() * share.sqrt()
    }

    pub(crate) fn recency(&self, day: Option<NaiveDate>) -> f32 {
        let age = day.map_or(f32::MAX, |day| (self.today - day).num_days().max(0) as f32);
        1.0 + RECENCY_BONUS * RECENCY_HALF_LIFE_DAYS / (RECENCY_HALF_LIFE_DAYS + age)
    }
}

/// What someone chose to write down counts for more than the lists of evidence, and than the
/// state and the title, which repeat a turn.
pub(crate) fn importance(section: Option<&Section>, item: &Item) -> f32 {
    match (section.and_then(|section| section.known), item.kind()) {
        (_, Some(Kind::State | Kind::Header)) => 0.4,
        (Some(heading), _) if heading.is_evidence() => 0.5,
        (Some(Heading::Decisions | Heading::Insights), _) => 1.2,
        _ => 1.0,
    }
}
