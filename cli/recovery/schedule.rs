//! `wrapup schedule`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use serde::Serialize;
use wrapup::base::error::IoContext;
use wrapup::features::backfill::sweep::LastRun;
use wrapup::{Env, Result};

use crate::Context;
use crate::install::schedule::{Job, Scheduler, State, Step};
use crate::output::{FAINT, plain, styled};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run `wrapup sweep --all` on sign-in, then every four hours
    #[command(after_help = "Example:\n  wrapup schedule install --dry-run")]
    Install {
        /// The most sessions that one run recovers
        #[arg(long, value_name = "N", default_value = "50")]
        max: NonZeroUsize,
        #[command(flatten)]
        change: Change,
    },
    /// Tell whether the sweep is scheduled, and how its last run went
    #[command(after_help = "Example:\n  wrapup schedule status")]
    Status {
        #[command(flatten)]
        choice: Choice,
    },
    /// Take the sweep off the schedule
    #[command(after_help = "Example:\n  wrapup schedule remove")]
    Remove {
        #[command(flatten)]
        change: Change,
    },
}

#[derive(clap::Args)]
pub struct Change {
    /// Show the steps and take none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
pub struct Choice {
    /// Use this scheduler instead of the system's usual one
    #[arg(long, ignore_case = true)]
    scheduler: Option<Scheduler>,
}

impl Choice {
    fn candidates(&self) -> Vec<Scheduler> {
        self.scheduler.map_or_else(|| Scheduler::of_platform().to_vec(), |chosen| vec![chosen])
    }

    /// The scheduler that already has the sweep, so that no second one gets it too.
    fn in_use(&self, env: &Env) -> Result<Option<(Scheduler, State)>> {
        for scheduler in self.candidates() {
            match scheduler.state(env)? {
                State::Absent => {}
                state => return Ok(Some((scheduler, state))),
            }
        }
        Ok(None)
    }
}

#[derive(Serialize)]
struct Changed {
    scheduler: Option<Scheduler>,
    dry_run: bool,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Status {
    scheduler: Option<Scheduler>,
    state: State,
    last_run: Option<LastRun>,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Install { max, change } => install(max, &change, context),
            Self::Status { choice } => status(&choice, context),
            Self::Remove { change } => remove(&change, context),
        }
    }
}

fn install(max: NonZeroUsize, change: &Change, context: &Context) -> Result<ExitCode> {
    let env = &context.env;
    // An unreadable crontab matters only if cron turns out to be the choice.
    let in_use = change.choice.in_use(env).ok().flatten().map(|(scheduler, _)| scheduler);
    let scheduler = change.choice.scheduler.or(in_use).unwrap_or_else(Scheduler::detect);
    let program = std::env::current_exe().at("find", "wrapup".as_ref())?;
    let steps = scheduler.install(env, &Job::sweep(env, &program, max.get())?)?;
    let name = scheduler.name();
    let done = format!("The sweep runs on sign-in and every four hours, through {name}.");
    let needless = format!("Already scheduled, through {name}.");
    change.apply(context, Some(scheduler), steps, &done, &needless)
}

fn status(choice: &Choice, Context { env, out }: &Context) -> Result<ExitCode> {
    let (scheduler, state) = choice.in_use(env)?.unzip();
    let state = state.unwrap_or(State::Absent);
    out.report(&Status { scheduler, state, last_run: LastRun::load(env) }, print_status)
}

fn remove(change: &Change, context: &Context) -> Result<ExitCode> {
    let in_use = change.choice.in_use(&context.env)?.map(|(scheduler, _)| scheduler);
    let mut steps = Vec::new();
    for scheduler in change.choice.candidates() {
        steps.extend(scheduler.remove(&context.env)?);
    }
    let (done, needless) = ("The sweep is no longer scheduled.", "No sweep was scheduled.");
    change.apply(context, in_use, steps, done, needless)
}

impl Change {
    fn apply(
        &self,
        context: &Context,
        scheduler: Option<Scheduler>,
        steps: Vec<Step>,
        done: &str,
        needless: &str,
    ) -> Result<ExitCode> {
        if !self.dry_run {
            steps.iter().try_for_each(Step::apply)?;
        }
        context.out.report(&Changed { scheduler, dry_run: self.dry_run, steps }, |changed| {
            changed.steps.iter().for_each(|step| self.print_step(&context.env, step));
            match (changed.steps.is_empty(), self.dry_run) {
                (true, _) => say!("{needless}"),
                (false, true) => say!("Dry run: nothing was changed."),
                (false, false) => say!("{done}"),
            }
        })
    }

    fn print_step(&self, env: &Env, step: &Step) {
        let (verb, object, content) = match step {
            Step::Write { path, text, .. } => ("write", env.display(path), Some(text)),
            Step::Delete { path } => ("delete", env.display(path), None),
            Step::Run { command, input, .. } => ("run", command.join(" "), input.as_ref()),
        };
        say!("{verb} {}", plain(object));
        for line in content.filter(|_| self.dry_run).into_iter().flat_map(|text| text.lines()) {
            say!("    {}", styled(FAINT, line));
        }
    }
}

fn print_status(status: &Status) {
    match (status.scheduler.map(Scheduler::name), status.state) {
        (Some(name), State::Active) => say!("Scheduled through {name}."),
        (Some(name), _) => {
            say!("Set up through {name}, but turned off. Run `wrapup schedule install`.")
        }
        (None, _) => say!("Not scheduled. Run `wrapup schedule install`."),
    }
    let Some(last) = &status.last_run else { return say!("No sweep has run yet.") };
    say!("Last sweep: {}, {} recovered.", last.at.format("%Y-%m-%d %H:%M"), last.recovered);
    last.problems.iter().for_each(|problem| say!("  {}", plain(problem)));
}
