//! What git and the forges' clients change.

use serde::{Deserialize, Serialize};

use super::Analysis;
use super::syntax::{Call, Word};
use crate::base::text::among;

/// What one git call does to the index and the history. Each path is a file, a folder or a
/// pattern. [`EVERYTHING`] also stands for paths that cannot be known.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum GitStep {
    Stage(Vec<String>),
    Unstage(Vec<String>),
    /// The changes to these files are thrown away.
    Discard(Vec<String>),
    Commit {
        subject: Option<String>,
        /// With none, it commits what is staged.
        paths: Vec<String>,
        #[serde(default)]
        amends: bool,
    },
    /// A reset takes so many commits off the branch.
    Rewind(usize),
    /// HEAD goes somewhere that the words do not tell, or another name is given to its commit.
    MoveBranch,
}

impl GitStep {
    pub fn paths_mut(&mut self) -> &mut [String] {
        match self {
            Self::Stage(paths)
            | Self::Unstage(paths)
            | Self::Discard(paths)
            | Self::Commit { paths, .. } => paths,
            Self::Rewind(_) | Self::MoveBranch => &mut [],
        }
    }
}

pub const EVERYTHING: &str = ":/";

const COMMIT_VALUED: &str = "-m -F -C -c -t --message --file --author --date --fixup --squash \
    --trailer --reuse-message --template --cleanup";

pub(crate) fn subcommand<'a>(call: &Call<'a>) -> Call<'a> {
    call.subcommand("-C -c --git-dir --work-tree --namespace")
}

/// The folder of `git -C FOLDER`.
pub(crate) fn folder<'a>(call: &Call<'a>) -> Option<&'a Word> {
    match call.args {
        [flag, folder, ..] if call.is("git") && flag.text == "-C" => Some(folder),
        _ => None,
    }
}

/// Notes a commit, a push or a new pull request, and returns whether the call changes anything.
pub(crate) fn record(call: &Call, found: &mut Analysis) -> bool {
    if call.is("gh glab") {
        let (noun, verb) = (call.verb(), call.verb().verb());
        found.creates_pull_request |= noun.is("pr mr") && verb.is("create new");
        found.moves_checkout |= verb.is("checkout");
        return verb.is("create new edit merge close reopen comment note review ready delete upload set add remove fork clone rename rerun cancel run enable disable checkout approve update sync") && !noun.is("api search");
    }
    let git = subcommand(call);
    if call.program != "git" || git.is("push clean add rm mv") && git.has_letter('n') {
        return false;
    }
    found.pushes |= git.is("push");
    found.shows_last_commit |= found.commits && git.is("log show rev-parse");
    found.commits |= git.is("commit cherry-pick revert merge rebase")
        && !git.has("--abort --quit --no-commit --squash --show-current-patch");
    let only_branches = git.has("-b -B -c -C") && git.operands("").len() == 1;
    found.moves_checkout |= is_change(&git)
        && !only_branches
        && git.is("checkout switch restore reset stash pull merge rebase");
    is_change(&git)
}

/// Whether a change leaves the checkout's files as they are.
pub(crate) fn keeps_files(call: &Call) -> bool {
    call.is("gh glab")
        || call.is("git") && subcommand(call).is("add commit push tag branch config remote notes")
}

/// What a call other than `commit` does to the branch. It comes before its [`step`].
pub(crate) fn branch_step(call: &Call) -> Option<GitStep> {
    if call.is("gh glab") {
        return call.verb().verb().is("checkout merge").then_some(GitStep::MoveBranch);
    }
    let git = call.is("git").then(|| subcommand(call)).filter(is_change)?;
    let keeps_head = "add rm mv restore stash clean apply config remote commit";
    match git.operands("")[..] {
        _ if git.is(keeps_head) || git.has_word("--") => None,
        [] | [_, _, ..] if git.is("reset") => None,
        [target] if git.is("reset") => {
            Some(commits_back(&target.text).map_or(GitStep::MoveBranch, GitStep::Rewind))
        }
        _ => Some(GitStep::MoveBranch),
    }
}

/// 2 for `HEAD~2` or `HEAD^^`.
fn commits_back(revision: &str) -> Option<usize> {
    let steps = revision.strip_prefix("HEAD").or(revision.strip_prefix('@'))?;
    let are_single = steps.bytes().all(|step| matches!(step, b'^' | b'~'));
    are_single.then_some(steps.len()).or_else(|| steps.strip_prefix('~')?.parse().ok())
}

/// `locate` spells a path from the command's first folder. `written` gives the text that the
/// command itself wrote to a file.
pub(crate) fn step(
    call: &Call,
    locate: impl Fn(&Word) -> Option<String>,
    written: impl Fn(&str) -> Option<String>,
) -> Option<GitStep> {
    let git = call.is("git").then(|| subcommand(call))?;
    let everything = || vec![EVERYTHING.to_owned()];
    let paths = |words: Vec<&Word>| {
        let located = words.into_iter().map(|word| locate(&Word { globs: false, ..word.clone() }));
        let plain = |path: &String| !path.contains([':', '{', '[']) || path.get(1..2) == Some(":");
        located.map(|path| path.filter(plain)).collect::<Option<_>>().unwrap_or_else(everything)
    };
    let named_or_all = |mut words: Vec<&Word>| {
        words.retain(|word| !word.text.starts_with("HEAD"));
        if words.is_empty() { everything() } else { paths(words) }
    };
    let operands = git.operands("-s --source");
    Some(match git.program {
        "add" | "rm" | "mv" if git.has_letter('n') => return None,
        "add" | "rm" | "mv" => GitStep::Stage(named_or_all(operands)),
        "reset" if git.has("--hard") => GitStep::Discard(everything()),
        "reset" if !git.has("--soft") => GitStep::Unstage(named_or_all(operands)),
        "restore" if git.has("-S --staged") && !git.has("-W --worktree") => {
            GitStep::Unstage(paths(operands))
        }
        "restore" if !git.has("-s --source") => GitStep::Discard(paths(operands)),
        // A branch's name matches no file.
        "checkout" if operands.len() == 1 || git.args.first()?.text == "--" => {
            GitStep::Discard(paths(operands))
        }
        "commit" => {
            let clusters = || git.texts().filter(|text| is_cluster(text));
            let valued = clusters().filter(|flags| flags.ends_with(['m', 'F']));
            let valued = valued.chain([COMMIT_VALUED]).collect::<Vec<_>>().join(" ");
            let all = git.has("--all") || clusters().any(|flags| flags.contains('a'));
            let paths = if all { everything() } else { paths(git.operands(&valued)) };
            GitStep::Commit { subject: subject(&git, written), paths, amends: git.has("--amend") }
        }
        _ => return None,
    })
}

/// Short flags of `git commit` written as one word, such as `-qam`.
fn is_cluster(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|flags| flags.chars().all(|flag| "aqsnvSmF".contains(flag)))
}

fn subject(commit: &Call, written: impl Fn(&str) -> Option<String>) -> Option<String> {
    let value = |letter: char, flags: &str| {
        let takes_it = |pair: &&[Word]| is_cluster(&pair[0].text) && pair[0].text.ends_with(letter);
        let clustered = commit.args.windows(2).find(takes_it);
        clustered.map(|pair| pair[1].text.as_str()).or(commit.value(flags))
    };
    let message = match (value('m', "-m --message"), value('F', "-F --file")) {
        (Some(message), _) => message.to_owned(),
        (_, Some(file)) if among(file, "- /dev/stdin") => commit.input?.to_owned(),
        (_, file) => written(file?)?,
    };
    let subject = message.trim().lines().next()?.trim_end();
    let is_unknown = subject.contains(['$', '`'])
        && commit.args.iter().any(|word| word.expands && word.text.ends_with(&message));
    (!is_unknown).then(|| subject.to_owned())
}

fn is_change(git: &Call) -> bool {
    let operands = git.operands("--sort --format --file -f").len();
    match git.program {
        "add" | "commit" | "push" | "pull" | "merge" | "rebase" | "cherry-pick" | "revert"
        | "reset" | "restore" | "checkout" | "switch" | "rm" | "mv" | "clean" | "init"
        | "clone" | "am" | "update-ref" | "filter-branch" | "filter-repo" => true,
        "apply" => !git.has("--check --stat --numstat"),
        "stash" => !git.verb().is("list show"),
        "branch" | "tag" => git.has("-d -D -m -M -u --delete --move --set-upstream-to")
            || operands > 0
                && !git.has(
                    "-l --list -r -v -vv --contains --no-contains --merged --no-merged --points-at",
                )
                && !(git.is("branch") && git.has("-a --all")),
        "config" => {
            git.has("--unset --unset-all --add")
                || operands > 1 && !git.has_word("get") && !git.has("--get --get-all --get-regexp")
        }
        "remote" | "worktree" | "submodule" | "notes" | "lfs" | "sparse-checkout" => git.verb().is(
            "add remove rm rename set set-url prune move update init deinit append track install",
        ),
        _ => false,
    }
}
