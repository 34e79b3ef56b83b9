//! Matches what a script printed to the calls in its source.
//!
//! A script prints what it likes. A command gets an outcome only where the script printed the
//! command's whole result, and an output only where it is clear whose it is.

use serde::{Deserialize, Serialize};

use super::script;
use crate::transcript::event::{Event, Returned, Status, Tool};
use crate::transcript::json::Raw;

const MAX_CALLS: usize = 64;

/// A script whose calls have no results yet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Script {
    /// The call whose output tells more of it: its own, or a later `wait`.
    pub awaits: String,
    /// Its number, once it has outlived its call.
    pub cell: Option<String>,
    /// The ids that its commands were given, and those of its other calls.
    commands: Vec<String>,
    others: Vec<String>,
}

impl Script {
    pub(crate) fn start(id: String, source: &str) -> (Self, Vec<Event>) {
        let mut script = Self { awaits: id.clone(), ..Self::default() };
        let mut events = vec![Event::Called { id: id.clone(), tool: Tool::named("exec") }];
        for (index, tool) in script::tools(source).into_iter().take(MAX_CALLS).enumerate() {
            let is_command = matches!(tool, Tool::Shell { .. });
            let ids = if is_command { &mut script.commands } else { &mut script.others };
            ids.push(format!("{id}#{index}"));
            events.push(Event::Called { id: format!("{id}#{index}"), tool });
        }
        (script, events)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.commands.is_empty() && self.others.is_empty()
    }

    /// This version records each command in an event, which says more than the source does.
    pub(crate) fn withdraw_commands(&mut self) -> Vec<Event> {
        self.commands.drain(..).map(|id| returned(id, Status::NotRun, String::new())).collect()
    }

    /// The first part of an output is Codex's header, and each other one is a `text(…)` call's.
    pub(crate) fn report(&mut self, output: Raw) -> Vec<Event> {
        let mut parts: Vec<_> = output.items().iter().map(|it| it.get("text").string()).collect();
        if let Some((header, printed)) = output.string().split_once("\nOutput:\n") {
            parts = vec![header.to_owned(), printed.to_owned()];
        }
        let Some((header, printed)) = parts.split_first() else { return Vec::new() };

        let completed = header.starts_with("Script completed");
        let results = results(printed, self.commands.len(), completed);
        let commands = self.commands.drain(..results.len().min(self.commands.len()));
        let events =
            commands.zip(results).map(|(id, (status, output))| returned(id, status, output));
        let mut events: Vec<_> = events.collect();
        if let Some(rest) = header.strip_prefix("Script running with cell ID ") {
            self.cell = rest.split_whitespace().next().map(str::to_owned);
            return events;
        }
        let status = if completed { Status::Unknown } else { Status::NotRun };
        events
            .extend(self.commands.drain(..).map(|id| returned(id, status.clone(), String::new())));
        let status = if completed { Status::Ok } else { Status::NotRun };
        events.extend(self.others.drain(..).map(|id| returned(id, status.clone(), String::new())));
        events
    }
}

/// The results of the first of `count` commands, as far as the printed texts can be matched to them.
fn results(printed: &[String], count: usize, completed: bool) -> Vec<(Status, String)> {
    let whole: Vec<_> = printed.iter().flat_map(|part| whole_results(part)).collect();
    let any = |part: &String| whole_results(part).pop().unwrap_or((Status::Unknown, part.clone()));
    if whole.len() == count || !completed {
        whole
    } else if printed.len() == count {
        printed.iter().map(any).collect()
    } else if count == 1 {
        vec![(Status::Unknown, printed.join("\n"))]
    } else {
        Vec::new()
    }
}

/// The results of commands in a printed text, which may be one as JSON, or a list of them.
fn whole_results(printed: &str) -> Vec<(Status, String)> {
    let json = Raw(printed.trim());
    let result = |result: Raw| {
        let output = result.get("output");
        let status = match result.get("exit_code").number() {
            Some(0) => Status::Ok,
            Some(_) => Status::Failed,
            None => Status::Unknown,
        };
        output.is_present().then(|| (status, output.string()))
    };
    json.items().into_iter().chain([json]).filter_map(result).collect()
}

fn returned(id: String, status: Status, output: String) -> Event {
    Event::Returned(Returned { id, status, output, ..Returned::default() })
}
