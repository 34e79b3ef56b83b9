//! The highest number that a project's logs have had today, on any branch.

use std::path::PathBuf;

use chrono::NaiveDate;

use super::{Lines, line_of, overwrite};
use crate::store::Project;
use crate::store::names::LogName;
use crate::{Env, Result};

fn path(env: &Env, project: &Project) -> PathBuf {
    super::dir(env).join("numbers").join(&project.id)
}

pub(crate) fn highest(env: &Env, project: &Project, date: NaiveDate) -> u32 {
    let noted: Option<(NaiveDate, u32)> = Lines::of(&path(env, project)).next();
    noted.filter(|(day, _)| *day == date).map_or(0, |(_, number)| number)
}

pub(crate) fn note(env: &Env, project: &Project, name: LogName) -> Result<()> {
    let number = name.number.max(highest(env, project, name.date));
    overwrite(&path(env, project), &line_of(&(name.date, number))?)
}
