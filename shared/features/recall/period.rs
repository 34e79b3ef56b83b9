//! A range of local days, as people name them.

use chrono::{Datelike, Days, NaiveDate, Weekday};

use crate::{Error, Result};

/// Both ends are included.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Period {
    pub since: Option<NaiveDate>,
    pub until: Option<NaiveDate>,
}

impl Period {
    pub fn parse(since: Option<&str>, until: Option<&str>, today: NaiveDate) -> Result<Self> {
        let read = |text: &str| {
            let hint = "give a date (2026-03-04), today, yesterday, a weekday, or an age (7d, 2w)";
            day(text, today).ok_or_else(|| Error::usage(format!("“{text}” is not a day"), hint))
        };
        let (since, until) = (since.map(read).transpose()?, until.map(read).transpose()?);
        match since.zip(until) {
            Some((first, last)) if first > last => Err(Error::usage(
                format!("--since ({first}) is after --until ({last})"),
                "swap them",
            )),
            _ => Ok(Self { since, until }),
        }
    }

    pub fn is_bounded(self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// What has no date is only in a period without ends.
    pub fn overlaps(self, days: Option<(NaiveDate, NaiveDate)>) -> bool {
        days.map_or(!self.is_bounded(), |(first, last)| {
            self.since.is_none_or(|since| since <= last)
                && self.until.is_none_or(|until| first <= until)
        })
    }

    pub fn holds(self, day: Option<NaiveDate>) -> bool {
        self.overlaps(day.zip(day))
    }
}

fn day(text: &str, today: NaiveDate) -> Option<NaiveDate> {
    let text = text.trim().to_lowercase();
    let count = |unit| text.strip_suffix(unit)?.parse::<u32>().ok().map(u64::from);
    let weekday = || Some(today.weekday().days_since(text.parse::<Weekday>().ok()?).into());
    let days_ago = match text.as_str() {
        "today" => Some(0),
        "yesterday" => Some(1),
        _ => weekday().or_else(|| count('d')).or_else(|| Some(count('w')? * 7)),
    };
    match days_ago {
        Some(days) => today.checked_sub_days(Days::new(days)),
        // 04-03-26 would otherwise be a day of the year 4.
        None => text.replace('/', "-").parse().ok().filter(|date: &NaiveDate| date.year() > 999),
    }
}

#[cfg(test)]
mod tests {
    use super::day;

    #[test]
    fn days_are_read_as_people_write_them_and_never_guessed() {
        let read = |text| day(text, "2026-03-04".parse().unwrap()).map(|day| day.to_string());
        for (text, expected) in [
            ("Yesterday", "2026-03-03"),
            ("7d", "2026-02-25"),
            ("2W", "2026-02-18"),
            ("friday", "2026-02-27"),
            ("wed", "2026-03-04"),
            ("2026/1/5", "2026-01-05"),
        ] {
            assert_eq!(read(text).as_deref(), Some(expected));
        }
        for text in ["", "04/03/26", "01/02/2026", "2026-02-30", "-1d", "4000000000w"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
