//! Tool calls, joined to their results by id. Only a result makes a call a fact.

use serde::{Deserialize, Serialize};

use super::commands::ShellCall;
use super::draft::{Saving, Wrap};
use super::model::{ChangedFile, DecisionKind, Ending, Reference, Time, Turn};
use super::places::{self, Kind};
use super::rules::{self, MAX_PER_CALL, Rules};
use super::story::Story;
use super::tasks::TaskChange;
use super::telling::Telling;
use super::{add_once, keep_last, references, wording};
use crate::transcript::event::{Returned, Row, Status, Tool};

const MAX_PENDING: usize = 128;
const WRITING_VERBS: &str = "add append approve archive assign close comment commit create delete \
    deploy drop edit insert merge move patch post publish push put remove rename reply save send set \
    submit transition update upload upsert write";
const READING_VERBS: &str = "describe fetch find get list query read search show view";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    at: Time,
    main: bool,
    deed: Deed,
}

/// What a call does if it succeeds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Deed {
    Edit(Vec<String>),
    Shell(ShellCall),
    Question(Vec<(String, String)>),
    Plan(String),
    Skill(String),
    Tasks(TaskChange),
    Fetch(String),
    Subagent,
    /// It changes something in an outside service.
    Service(String),
    Other(String),
}

impl Call {
    pub fn needs_output(&self) -> bool {
        match &self.deed {
            Deed::Shell(shell) => shell.is_notable(),
            Deed::Tasks(change) => matches!(change, TaskChange::Create(_)),
            Deed::Question(_) | Deed::Plan(_) | Deed::Subagent => true,
            _ => false,
        }
    }

    /// A subagent, or a command in the background, works on while the person asks the next thing.
    pub fn outlives_turn(&self) -> bool {
        !self.main || matches!(&self.deed, Deed::Shell(shell) if shell.running)
    }

    fn unfinished_shell(&self) -> Option<&ShellCall> {
        match &self.deed {
            Deed::Shell(shell) if !self.outlives_turn() && shell.is_notable() => Some(shell),
            _ => None,
        }
    }
}

impl Deed {
    fn is_wrapups(&self) -> bool {
        match self {
            Self::Edit(paths) => paths.iter().all(|path| places::kind(path) == Kind::Draft),
            Self::Shell(shell) => shell.analysis.wrapup.is_some() && !shell.is_notable(),
            Self::Skill(name) => rules::is_own_skill(name),
            _ => false,
        }
    }

    fn is_work(&self) -> bool {
        match self {
            Self::Edit(paths) => paths.iter().any(|path| places::kind(path) == Kind::Work),
            Self::Shell(shell) => shell.is_notable(),
            deed => matches!(deed, Self::Service(_)),
        }
    }
}

impl Story {
    /// Adds what the calls with no result say.
    pub(super) fn add_unfinished(&self, turn: &mut Turn) {
        for call in &self.calls {
            if let Some(shell) = call.unfinished_shell() {
                shell.add_unfinished(call.at, &self.checks, turn);
            }
            if matches!(call.deed, Deed::Question(_) | Deed::Plan(_))
                && call.main
                && turn.ending == Ending::CutOff
            {
                turn.ending = Ending::Awaiting;
            }
        }
    }

    pub(super) fn has_unfinished_change(&self) -> bool {
        self.calls.iter().filter_map(Call::unfinished_shell).any(|shell| shell.analysis.changes)
    }

    /// A `wrapup save` was called and has not returned.
    pub(super) fn is_saving(&self) -> bool {
        self.calls.iter().any(|call| matches!(&call.deed, Deed::Shell(shell) if shell.saves))
    }

    fn describe(&self, deed: &Deed) -> String {
        match deed {
            Deed::Edit(paths) => {
                let shown: Vec<_> = paths.iter().map(|path| self.places.shown(path).0).collect();
                format!("editing {}", shown.join(", "))
            }
            Deed::Shell(shell) => format!("running {}", shell.analysis.display),
            Deed::Question(_) => "a question".to_owned(),
            Deed::Plan(plan) => match wording::heading(plan) {
                Some(title) => format!("the plan \"{title}\""),
                None => "the plan".to_owned(),
            },
            Deed::Skill(name) => format!("the skill {name}"),
            Deed::Tasks(_) => "changing the task list".to_owned(),
            Deed::Fetch(url) => format!("fetching {url}"),
            Deed::Subagent => "starting a subagent".to_owned(),
            Deed::Service(name) | Deed::Other(name) => format!("using {name}"),
        }
    }
}

impl Telling<'_> {
    pub(super) fn called(&mut self, id: String, tool: Tool, row: &Row) {
        let main = self.main;
        let deed = self.deed(tool, row);
        let story = &mut *self.story;
        if main {
            let draft = story.draft();
            draft.near_wrapup |= deed.is_wrapups();
            if deed.is_wrapups() || draft.is_muted() && !deed.is_work() {
                draft.speech.pause();
            } else {
                draft.speech.act();
            }
            let saves = matches!(&deed, Deed::Shell(shell) if shell.saves);
            if saves && draft.wrap != Wrap::No {
                draft.wrap = Wrap::Yes;
            }
        } else if !deed.is_work() && !matches!(deed, Deed::Edit(_) | Deed::Tasks(_)) {
            return;
        }
        story.calls.retain(|call| call.id != id);
        story.calls.push(Call { id, at: story.now, main, deed });
        keep_last(&mut story.calls, MAX_PENDING);
    }

    fn deed(&self, tool: Tool, row: &Row) -> Deed {
        let rules = self.rules;
        let within = |dir: Option<String>| {
            let cwd = row.cwd.as_deref().unwrap_or(self.story.places.cwd());
            places::resolve(cwd, dir.as_deref().unwrap_or_default())
        };
        match tool {
            Tool::Edit { paths, dir } => {
                let dir = within(dir);
                let paths = paths.iter().take(MAX_PER_CALL);
                Deed::Edit(paths.map(|path| rules.name(&places::resolve(&dir, path))).collect())
            }
            Tool::Shell { command, powershell, dir } => {
                Deed::Shell(ShellCall::new(&command, powershell, &within(dir), rules))
            }
            Tool::Question(keyed) => {
                let keyed = keyed.iter().take(MAX_PER_CALL);
                Deed::Question(
                    keyed.map(|(key, text)| (rules.name(key), rules.name(text))).collect(),
                )
            }
            Tool::Plan(plan) => Deed::Plan(rules.prose(&plan)),
            Tool::Skill(name) => Deed::Skill(rules.name(&name)),
            Tool::TaskList(_) if !self.main => Deed::Other(String::new()),
            Tool::TaskList(tasks) => Deed::Tasks(TaskChange::list(&tasks, rules)),
            Tool::TaskCreate(text) => Deed::Tasks(TaskChange::create(&text, rules)),
            Tool::TaskUpdate { id, text, status } => {
                Deed::Tasks(TaskChange::update(&id, text.as_deref(), status.as_deref(), rules))
            }
            Tool::Fetch(url) => Deed::Fetch(rules.name(&url)),
            Tool::Subagent => Deed::Subagent,
            Tool::Mcp { server, name } if server.ends_with("wrapup") => {
                Deed::Other(rules.name(&name))
            }
            Tool::Mcp { server, name } => {
                let text = rules.name(&format!("{server}: {name}"));
                if writes(&name, rules) { Deed::Service(text) } else { Deed::Other(text) }
            }
            Tool::Other(name) => Deed::Other(rules.name(&name)),
        }
    }

    /// Returns whether the open turn may have changed.
    pub(super) fn returned(&mut self, returned: Returned, row: &Row) -> bool {
        let calls = &mut self.story.calls;
        let Some(index) = calls.iter().position(|call| call.id == returned.id) else {
            return false;
        };
        let mut call = calls.remove(index);
        let draft = self.make_room(row);
        if call.main {
            draft.speech.pause();
        }
        match (&returned.status, &mut call.deed) {
            (Status::Refused(said), deed) => {
                let said = said.as_ref().map(|said| self.rules.prose(said));
                if said.is_some() || !deed.is_wrapups() {
                    let what = self.story.describe(deed);
                    self.story.draft().decide(DecisionKind::Refusal { what, said });
                }
            }
            (Status::NotRun, _) => {}
            (status, Deed::Shell(shell)) => {
                self.ran(shell, call.at, &returned);
                shell.running = *status == Status::Running;
                if shell.running {
                    self.story.calls.push(call);
                }
            }
            (Status::Failed | Status::Stopped, _) => {}
            _ => self.succeeded(call, returned),
        }
        true
    }

    fn succeeded(&mut self, call: Call, returned: Returned) {
        let (story, rules) = (&mut *self.story, self.rules);
        let draft = story.draft.get_or_insert_default();
        match call.deed {
            Deed::Edit(paths) => paths.into_iter().for_each(|path| self.wrote(path)),
            Deed::Question(keyed) => {
                for (key, answer) in returned.answers.iter().take(MAX_PER_CALL) {
                    let asked = keyed.iter().find(|(known, _)| known == key);
                    let question = rules.prose(asked.map_or(key, |(_, question)| question));
                    draft.decide(DecisionKind::Answer { question, answer: rules.prose(answer) });
                }
            }
            Deed::Plan(proposed) => {
                let plan = returned.plan.map_or(proposed, |plan| rules.prose(&plan));
                let title = wording::heading(&plan);
                story.titles.offer_plan(title.clone());
                draft.refer(returned.plan_file.map(|path| Reference::Plan(rules.name(&path))));
                let title = title.unwrap_or_else(|| rules::shortened(&plan, 80));
                draft.decide(DecisionKind::PlanApproved { title, plan });
            }
            Deed::Skill(name) if rules.is_saving_skill(&name) => draft.saving = Saving::Skill,
            Deed::Skill(name) if rules.is_writing_skill(&name) => {
                self.changed_outside(format!("/{name}"), call.at);
            }
            Deed::Tasks(change) => story.tasks.apply(change, returned.task, &mut draft.turn.tasks),
            Deed::Fetch(url) => draft.refer(references::url(&url)),
            Deed::Service(text) => self.changed_outside(text, call.at),
            _ => {}
        }
    }

    pub(super) fn wrote(&mut self, path: String) {
        let story = &mut *self.story;
        let draft = story.draft.get_or_insert_default();
        let reference = match places::kind(&path) {
            Kind::Draft => return,
            Kind::Plan => Reference::Plan(path.clone()),
            Kind::Memory => Reference::Memory(path.clone()),
            Kind::Work => return self.changed_file(path),
        };
        draft.refer([reference]);
        add_once(&mut draft.turn.side_files, path);
    }

    fn changed_file(&mut self, path: String) {
        let story = &mut *self.story;
        let draft = story.draft.get_or_insert_default();
        draft.note_work();
        draft.turn.changed = true;
        if draft.saving != Saving::Skill {
            draft.saving = if places::is_log(&path, self.rules) { Saving::Log } else { Saving::No };
        }
        if self.main {
            story.places.work_on(&path);
        }
        let (shown, in_checkout) = story.places.shown(&path);
        story.titles.count_edit(&shown);
        if in_checkout {
            story.checks.file_changed(&shown);
        }
        if !draft.turn.files.iter().any(|file| file.path == path) {
            draft.turn.files.push(ChangedFile { path, shown });
        }
    }
}

/// Judged by the first verb in an MCP tool's name, such as `create_issue` or `jiraGetComment`.
fn writes(tool: &str, rules: &Rules) -> bool {
    let spaced = tool.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    let name = spaced.collect::<String>().to_lowercase();
    let verdict = |word: &str| {
        let among = |verbs: &str| verbs.split_whitespace().any(|verb| verb == word);
        if among(READING_VERBS) { Some(false) } else { among(WRITING_VERBS).then_some(true) }
    };
    rules.is_writing_command(tool) || name.split(['_', '-', '.']).find_map(verdict) == Some(true)
}
