//! Visits each command of a script in order, knowing its folder and whether its exit status shows.

use super::syntax::{Call, Edit, Joint, Node, Script, Word};
use super::wrappers::{self, Inner};
use super::{Analysis, Dialect, Suite, changes, checks, display, files, git, lexer, network};
use crate::base::text::among;

/// How many wrappers and nested scripts are followed.
const MAX_NESTING: usize = 8;
/// How many files, servers or URLs one command may name.
const MAX_LISTED: usize = 200;
const MAX_PATH: usize = 4096;
/// They shape or show output, and hardly fail.
const PASSIVE: &str =
    "echo printf true : fi done } tail head tee cat grep egrep rg sort uniq wc cut sed awk";
const LOOKUPS: &str = "ls find fd tree diff cmp jq test [ which type stat file pgrep ps less";

/// What a command inherits from those around it.
#[derive(Clone, Default)]
struct Scope {
    /// Where `cd` has led; empty at the start.
    folder: String,
    /// The folder is a variable's value, or lies in a container.
    lost: bool,
    /// Exit 0 of the whole does not prove that this command succeeded.
    masked: bool,
    /// A pipe or the background hides this command's status.
    piped: bool,
    /// The lines that a later `head` or `grep` lets through whole.
    window: Option<usize>,
    errexit: bool,
    pipefail: bool,
    nesting: usize,
    in_nested_script: bool,
}

#[derive(Default)]
struct Walk {
    found: Analysis,
    edits: Vec<Edit>,
    /// Each file that a heredoc was written to, as spelled, and the text.
    documents: Vec<(String, String)>,
    /// It runs something that is neither passive nor a lookup.
    runs_programs: bool,
}

pub fn analyze(command: &str, dialect: Dialect) -> Analysis {
    let script = lexer::parse(command, dialect);
    let mut walk = Walk::default();
    walk.list(&script.nodes, &script, &mut Scope::default());
    walk.edits.extend(script.edits);
    let only_looks = !walk.runs_programs;
    Analysis { display: display::render(command, walk.edits), only_looks, ..walk.found }
}

impl Walk {
    fn list(&mut self, nodes: &[Node], script: &Script, scope: &mut Scope) {
        let last_of = |wanted: &[Joint]| {
            nodes
                .iter()
                .rev()
                .skip(1)
                .position(|node| wanted.contains(&node.joint))
                .map(|back| nodes.len() - 2 - back)
        };
        let (last_then, last_or) =
            (last_of(&[Joint::Then]), last_of(&[Joint::Or, Joint::Background]));
        let (masked, piped, window) = (scope.masked, scope.piped, scope.window);
        for (at, node) in nodes.iter().enumerate() {
            let earlier = at.checked_sub(1).map(|at| &nodes[at]);
            let is_followed = Some(at) <= last_or
                || Some(at) <= last_then && !(scope.errexit && node.joint != Joint::And);
            let is_optional = earlier.is_some_and(|earlier| earlier.joint == Joint::Or);
            let is_tested =
                node.words.first().is_some_and(|word| among(&word.text, "! if elif while until"));
            scope.piped = piped
                || node.joint == Joint::Background
                || node.joint == Joint::Pipe && !scope.pipefail;
            scope.masked = masked || scope.piped || is_followed || is_optional || is_tested;
            scope.window = window.or(window_of(&nodes[at..]));
            let fed_by = earlier
                .filter(|earlier| earlier.joint == Joint::Pipe)
                .and_then(|earlier| earlier.heredoc);
            let input = node.heredoc.or(fed_by).and_then(|index| script.heredocs.get(index));
            self.node(node, input.map(String::as_str), script, scope);
        }
    }

    fn node(&mut self, node: &Node, input: Option<&str>, script: &Script, scope: &mut Scope) {
        for inner in &node.substitutions {
            self.list(inner, script, &mut Scope { masked: true, ..scope.clone() });
        }
        if !node.group.is_empty() {
            self.list(&node.group, script, &mut scope.clone());
        }
        let named = self.found.check_names.len();
        let checks = self.found.suites.len();
        let is_wrapup = self.words(&node.words, input, scope);
        // A check in a nested script has been named there.
        if self.found.suites.len() > checks && self.found.check_names.len() == named {
            let words = wrappers::without_prefixes(&node.words).iter();
            let spelled: Vec<_> = words.map(|word| &script.source[word.span.clone()]).collect();
            self.found.check_names.push(crate::base::text::one_line(&spelled.join(" ")));
        }
        if let (Some(text), [target]) = (input, &node.outputs[..]) {
            self.documents.push((target.text.clone(), text.to_owned()));
        }
        if !is_wrapup {
            node.outputs.iter().for_each(|target| self.write(target, scope));
        }
    }

    /// Returns whether the words call wrapup itself.
    fn words(&mut self, words: &[Word], input: Option<&str>, scope: &mut Scope) -> bool {
        let Some((first, args)) = wrappers::without_prefixes(words).split_first() else {
            return false;
        };
        let call = Call { program: &wrappers::program_name(&first.text), args, input };
        self.found.ends_in_search = call.is("grep egrep rg select-string findstr");
        let Some(inner) = wrappers::inner(&call) else {
            self.call(&call, scope);
            return call.is("wrapup");
        };
        let mut scope = Scope { nesting: scope.nesting + 1, ..scope.clone() };
        match inner {
            _ if scope.nesting > MAX_NESTING => false,
            Inner::Words(words) => self.words(words, input, &mut scope),
            Inner::Elsewhere(words) => {
                let known = (self.found.writes.len(), self.found.removes.len());
                self.words(words, input, &mut scope);
                self.found.writes.truncate(known.0);
                self.found.removes.truncate(known.1);
                false
            }
            Inner::Script(text, dialect) => {
                let script = lexer::parse(&text, dialect);
                self.list(
                    &script.nodes,
                    &script,
                    &mut Scope { in_nested_script: true, errexit: false, pipefail: false, ..scope },
                );
                false
            }
        }
    }

    fn call(&mut self, call: &Call, scope: &mut Scope) {
        match call.program {
            "wrapup" => {
                self.found
                    .wrapup
                    .get_or_insert_with(|| call.subcommand("-C --project").program.to_owned());
            }
            "cd" | "pushd" | "chdir" | "set-location" | "push-location" | "sl" => {
                self.enter(call.operands("").first().copied(), scope);
            }
            "mktemp" => self.found.makes_temporary_folder |= call.has_letter('d'),
            "popd" | "pop-location" => scope.enter(None),
            "set" => {
                scope.errexit = (scope.errexit || call.has_letter('e')) && !call.has("+e");
                scope.pipefail = (scope.pipefail || call.has_word("pipefail")) && !call.has("+o");
            }
            _ if call.has("--help --version -WhatIf -whatif")
                || call.args.len() == 1 && call.has("-h") => {}
            _ => self.effects(call, scope),
        }
    }

    fn effects(&mut self, call: &Call, scope: &Scope) {
        let reads_history =
            call.is("git") && git::subcommand(call).is("log show diff grep blame status");
        self.runs_programs |= !(call.is(PASSIVE) || call.is(LOOKUPS) || reads_history);
        if !scope.in_nested_script {
            self.edits.extend(display::long_messages(call));
        }
        if let Some(kind) = checks::kind(call) {
            self.found.check = Some(self.found.check.map_or(kind, |other| other.min(kind)));
            self.found.masked |= scope.masked;
            self.found.window = self.found.window.or(scope.window);
            self.found.goes_on_after_check = false;
            if self.found.suites.len() < MAX_NESTING {
                self.found.suites.push(Suite::of(call, kind, &scope.folder));
            }
        } else if !call.is(PASSIVE) {
            self.found.goes_on_after_check = self.found.check.is_some();
        }
        let reached = network::reached(call);
        let is_local = |text: &str| text.contains("localhost") || text.contains("127.0.0.1");
        reached.servers.into_iter().for_each(|server| add(&mut self.found.servers, server));
        reached.urls.into_iter().for_each(|url| add(&mut self.found.urls, url));
        if ["--dry-run", "--dryrun", "--dry-run=client", "--dry-run=server"]
            .iter()
            .any(|flag| call.has_word(flag))
        {
            return;
        }
        let mut scope = scope.clone();
        if let Some(folder) = git::folder(call) {
            self.enter(Some(folder), &mut scope);
        }
        self.files(call, &scope);
        let written = |file: &str| {
            self.documents.iter().rfind(|(name, _)| name == file).map(|(_, text)| text.clone())
        };
        let step = git::step(call, |word| scope.locate(word), written);
        if self.found.git_steps.len() < MAX_LISTED {
            self.found.git_steps.extend(git::branch_step(call).into_iter().chain(step));
        }
        let is_change = git::record(call, &mut self.found)
            || reached.writes
            || changes::is_change(call)
            || checks::rewrites(call);
        self.found.changes |= is_change;
        self.found.piped |= is_change && scope.piped;
        let to_service = is_change && changes::is_to_service(call);
        self.found.writes_to_service |= to_service || reached.writes && !call.texts().any(is_local);
        self.found.changes_files |= is_change
            && !(to_service || reached.writes || git::keeps_files(call))
            && !call.is("mkdir ssh")
            && files::written(call).is_empty();
    }

    /// A file that the command writes and later removes was only scratch, and is not named.
    fn files(&mut self, call: &Call, scope: &Scope) {
        let removed = files::removed(call).into_iter();
        let removed: Vec<_> =
            removed.filter_map(|file| scope.locate(&Word { globs: false, ..file })).collect();
        let Analysis { writes, removes, .. } = &self.found;
        let mut scratch = removed.clone();
        scratch.retain(|path| writes.contains(path) && !removes.contains(path));
        files::written(call).iter().for_each(|file| self.write(file, scope));
        self.found.writes.retain(|path| !scratch.contains(path));
        removed.into_iter().for_each(|path| add(&mut self.found.removes, path));
    }

    fn enter(&mut self, folder: Option<&Word>, scope: &mut Scope) {
        scope.enter(folder);
        add(&mut self.found.folders, scope.folder.clone());
    }

    fn write(&mut self, target: &Word, scope: &Scope) {
        let text = target.text.as_str();
        let is_draft = text.contains(".wrapup/drafts/");
        if is_draft || text.starts_with("/dev/") || among(&text.to_ascii_lowercase(), "- nul $null")
        {
            return;
        }
        self.found.changes = true;
        // A variable in a path is most often a place for logs.
        self.found.changes_files |= target.globs;
        if let Some(path) = scope.locate(target).filter(|path| !path.is_empty()) {
            self.found.removes.retain(|removed| *removed != path);
            add(&mut self.found.writes, path);
        }
    }
}

impl Scope {
    fn enter(&mut self, folder: Option<&Word>) {
        let path = folder.and_then(|folder| self.locate(folder));
        self.lost = path.is_none();
        self.folder = path.unwrap_or_default();
    }

    fn locate(&self, word: &Word) -> Option<String> {
        let text = word.text.as_str();
        if word.expands
            || word.globs
            || text.is_empty()
            || text.len() + self.folder.len() > MAX_PATH
        {
            return None;
        }
        if text.starts_with(['/', '~', '\\']) || text.get(1..2) == Some(":") {
            return Some(text.to_owned());
        }
        let folder = self.folder.trim_end_matches(['/', '\\']);
        let separator = if folder.contains('\\') { '\\' } else { '/' };
        match self.folder.as_str() {
            _ if self.lost => None,
            "" | "." => Some(text.to_owned()),
            _ => Some(format!("{folder}{separator}{}", text.trim_start_matches("./"))),
        }
    }
}

fn add(list: &mut Vec<String>, item: String) {
    if list.len() < MAX_LISTED && !list.contains(&item) {
        list.push(item);
    }
}

/// How many lines of the first command's output surely come through its pipeline.
fn window_of(nodes: &[Node]) -> Option<usize> {
    let filters =
        nodes.windows(2).take(MAX_NESTING).take_while(|pair| pair[0].joint == Joint::Pipe);
    let windows = filters.filter_map(|pair| {
        let (first, args) = pair[1].words.split_first()?;
        let filter = Call { program: &first.text, args, input: None };
        let keeps_failures = filter
            .texts()
            .any(|text| text.to_ascii_lowercase().contains("fail") || text.contains("test result"));
        match filter.program {
            "tail" | "tee" | "cat" => None,
            "grep" | "egrep" | "rg" if keeps_failures != filter.has_letter('v') => None,
            "head" => Some(
                filter
                    .texts()
                    .find_map(|text| text.trim_start_matches(['-', 'n']).parse().ok())
                    .filter(|_| !filter.has("-c"))
                    .unwrap_or(if args.is_empty() { 10 } else { 0 }),
            ),
            _ => Some(0),
        }
    });
    windows.min()
}
