//! Joins tool calls to their results by id. Only a result makes a call a fact.

use super::Builder;
use crate::base::text::among;
use crate::facts::calls::{Action, Call};
use crate::facts::commands::ShellCall;
use crate::facts::model::{ChangedFile, DecisionKind, Reference};
use crate::facts::open_turn::{Saving, Wrap};
use crate::facts::places::{self, Kind};
use crate::facts::rules::{self, MAX_PER_CALL, Rules};
use crate::facts::tasks::TaskChange;
use crate::facts::{add_once, cues, keep_last, learnt, output, references};
use crate::transcript::event::{Returned, Row, Status, Tool};

const MAX_PENDING: usize = 128;
const WRITING_VERBS: &str = "add append approve archive assign close comment commit create delete \
    deploy drop edit insert merge move patch post publish push put remove rename reply save send set \
    submit transition update upload upsert write";
const READING_VERBS: &str = "describe fetch find get list query read search show view";

impl Builder<'_> {
    pub(super) fn called(&mut self, id: String, tool: Tool, row: &Row) {
        let main = self.main;
        let action = self.action(tool, row);
        let timeline = &mut *self.timeline;
        if main {
            let current = timeline.current();
            current.near_wrapup |= action.is_wrapups();
            if action.is_wrapups() || current.is_muted() && !action.is_work() {
                current.replies.pause();
            } else {
                if let Some(said) = current.replies.mid_turn_text() {
                    learnt::add_explanation(&mut current.turn.explanations, said);
                }
                current.awaits_reason = None;
                current.replies.act();
            }
            let saves = matches!(&action, Action::Shell(shell) if shell.saves);
            if saves && current.wrap != Wrap::No {
                current.wrap = Wrap::Yes;
            }
        } else if !matches!(
            action,
            Action::Edit(_) | Action::Shell(_) | Action::Service(_) | Action::Tasks(_)
        ) {
            return;
        }
        timeline.calls.retain(|call| call.id != id);
        timeline.calls.push(Call { id, at: timeline.now, main, action });
        keep_last(&mut timeline.calls, MAX_PENDING);
    }

    fn action(&self, tool: Tool, row: &Row) -> Action {
        let rules = self.rules;
        let cwd = row.cwd.as_deref().unwrap_or(self.timeline.places.cwd());
        match tool {
            Tool::Edit { paths, dir } => {
                let dir = places::resolve(cwd, dir.as_deref().unwrap_or_default());
                let paths = paths.iter().take(MAX_PER_CALL);
                Action::Edit(paths.map(|path| rules.name(&places::resolve(&dir, path))).collect())
            }
            Tool::Shell { command, powershell, dir } => {
                let dir = places::resolve(cwd, dir.as_deref().unwrap_or_default());
                Action::Shell(Box::new(ShellCall::new(&command, powershell, &dir, rules)))
            }
            Tool::Question(keyed) => {
                let keyed = keyed.iter().take(MAX_PER_CALL);
                Action::Question(
                    keyed.map(|(key, text)| (rules.name(key), rules.name(text))).collect(),
                )
            }
            Tool::Plan(plan) => Action::Plan(rules.prose(&plan)),
            Tool::Skill(name) => Action::Skill(rules.name(&name)),
            Tool::TaskList(_) if !self.main => Action::Other(String::new()),
            Tool::TaskList(tasks) => Action::Tasks(TaskChange::list(&tasks, rules)),
            Tool::TaskCreate(text) => Action::Tasks(TaskChange::create(&text, rules)),
            Tool::TaskUpdate { id, text, status } => {
                Action::Tasks(TaskChange::update(&id, text.as_deref(), status.as_deref(), rules))
            }
            Tool::Fetch(url) => Action::Fetch(rules.name(&url)),
            Tool::Subagent => Action::Subagent,
            Tool::Mcp { server, name } if server.ends_with("wrapup") => {
                Action::Other(rules.name(&name))
            }
            Tool::Mcp { server, name } => {
                let text = rules.name(&format!("{server}: {name}"));
                if writes(&name, rules) { Action::Service(text) } else { Action::Other(text) }
            }
            Tool::Other(name) => Action::Other(rules.name(&name)),
        }
    }

    /// Returns whether the open turn may have changed.
    pub(super) fn returned(&mut self, returned: Returned, row: &Row) -> bool {
        let calls = &mut self.timeline.calls;
        let Some(index) = calls.iter().position(|call| call.id == returned.id) else {
            return false;
        };
        let mut call = calls.remove(index);
        let is_subagents_lookup =
            matches!(&call.action, Action::Shell(it) if !call.main && !it.is_notable());
        if is_subagents_lookup && returned.changed_files.is_empty() {
            return false;
        }
        let current = self.make_room(row);
        if call.main {
            current.replies.pause();
        }
        match (&returned.status, &mut call.action) {
            (Status::Refused(said), action) => self.refused(action, said.as_deref()),
            (Status::NotRun, _) => {}
            (_, Action::Shell(shell)) => {
                self.ran(shell, call.at, &returned);
                if shell.running.is_some() {
                    self.timeline.calls.push(call);
                }
            }
            (Status::Failed | Status::Stopped, _) => {}
            _ => self.succeeded(call, returned),
        }
        true
    }

    /// A refusal is a decision only with the person's reason.
    fn refused(&mut self, action: &Action, said: Option<&str>) {
        let what = action.describe(&self.timeline.places);
        let current = self.timeline.current();
        match said.map(|said| self.rules.typed(said)) {
            said @ Some(_) => current.decide(DecisionKind::Refusal { what, said }),
            None if action.is_wrapups() || matches!(action, Action::Question(_)) => {}
            None => {
                // Calls that were sent together are all turned down with the first.
                current.awaits_reason.get_or_insert_with(|| what.clone());
                add_once(&mut current.turn.rejected, what);
            }
        }
    }

    fn succeeded(&mut self, call: Call, returned: Returned) {
        let (timeline, rules) = (&mut *self.timeline, self.rules);
        let current = timeline.current.get_or_insert_default();
        match call.action {
            Action::Edit(paths) => paths.into_iter().for_each(|path| self.wrote(path)),
            Action::Question(keyed) => {
                for (key, answer) in returned.answers.iter().take(MAX_PER_CALL) {
                    let asked = keyed.iter().find(|(known, _)| known == key);
                    let question = rules.prose(asked.map_or(key, |(_, question)| question));
                    current.decide(DecisionKind::Answer { question, answer: rules.typed(answer) });
                }
            }
            Action::Plan(proposed) => {
                let plan = returned.plan.map_or(proposed, |plan| rules.prose(&plan));
                let title = cues::heading(&plan);
                timeline.titles.offer_plan(title.clone());
                current.refer(returned.plan_file.map(|path| Reference::Plan(rules.name(&path))));
                let title = title.unwrap_or_else(|| rules::shortened(&plan, 80));
                current.decide(DecisionKind::PlanApproved { title, plan });
            }
            Action::Skill(name) if rules.is_saving_skill(&name) => current.saving = Saving::Skill,
            Action::Skill(name) if rules.is_writing_skill(&name) => {
                self.changed_outside(format!("/{name}"), call.at, "");
            }
            Action::Tasks(change) => {
                timeline.tasks.apply(change, returned.task, &mut current.turn.tasks)
            }
            Action::Fetch(url) => current.refer(references::url(&url)),
            Action::Service(text) => {
                self.changed_outside(text, call.at, &output::text_of(&returned, rules));
            }
            _ => {}
        }
    }

    pub(super) fn wrote(&mut self, path: String) {
        let timeline = &mut *self.timeline;
        let current = timeline.current.get_or_insert_default();
        let reference = match places::kind(&path) {
            Kind::Draft => return,
            Kind::Plan => Reference::Plan(path.clone()),
            Kind::Memory => Reference::Memory(path.clone()),
            Kind::Work => return self.changed_file(path),
        };
        current.refer([reference]);
        add_once(&mut current.turn.side_files, path);
    }

    fn changed_file(&mut self, path: String) {
        let timeline = &mut *self.timeline;
        let current = timeline.current.get_or_insert_default();
        current.note_work();
        current.turn.changed = true;
        if current.saving != Saving::Skill {
            current.saving =
                if places::is_log(&path, self.rules) { Saving::Log } else { Saving::No };
        }
        if self.main {
            timeline.places.work_on(&path);
        }
        let (shown, in_checkout) = timeline.places.shown(&path);
        timeline.titles.count_edit(&shown);
        if in_checkout {
            timeline.checks.note_edit(Some(&shown));
            timeline.uncommitted.write(&path);
        }
        if !current.turn.files.iter().any(|file| file.path == path) {
            current.turn.files.push(ChangedFile { path, shown });
        }
    }
}

/// Judged by the first verb in an MCP tool's name, such as `create_issue` or `jiraGetComment`.
fn writes(tool: &str, rules: &Rules) -> bool {
    let spaced = tool.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    let name = spaced.collect::<String>().to_lowercase();
    let verdict = |word: &str| {
        if among(word, READING_VERBS) {
            Some(false)
        } else {
            among(word, WRITING_VERBS).then_some(true)
        }
    };
    rules.is_writing_command(tool) || name.split(['_', '-', '.']).find_map(verdict) == Some(true)
}
