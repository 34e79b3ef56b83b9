//! What git and the forges' clients change.

use super::Analysis;
use super::syntax::{Call, Word, among};

pub fn subcommand<'a>(call: &Call<'a>) -> Call<'a> {
    call.subcommand("-C -c --git-dir --work-tree --namespace")
}

/// The folder of `git -C FOLDER`.
pub fn folder<'a>(call: &Call<'a>) -> Option<&'a Word> {
    match call.args {
        [flag, folder, ..] if call.is("git") && flag.text == "-C" => Some(folder),
        _ => None,
    }
}

/// Notes a commit, a push or a new pull request, and returns whether the call changes anything.
pub fn record(call: &Call, found: &mut Analysis) -> bool {
    if call.is("gh glab") {
        let (noun, verb) = (call.verb(), call.verb().verb());
        found.creates_pull_request |= noun.is("pr mr") && verb.is("create new");
        return verb.is("create new edit merge close reopen comment note review ready delete upload set add remove fork clone rename rerun cancel run enable disable checkout approve update sync") && !noun.is("api search");
    }
    let git = subcommand(call);
    if call.program != "git" || git.is("push clean add rm mv") && git.has_letter('n') {
        return false;
    }
    found.pushes |= git.is("push");
    found.commits |= git.is("commit cherry-pick revert merge rebase")
        && !git.has("--abort --quit --no-commit --squash --show-current-patch");
    if git.is("commit merge") && found.commit_subject.is_none() {
        found.commit_subject = subject(&git);
    }
    is_change(&git)
}

fn subject(commit: &Call) -> Option<String> {
    let is_message_flag = |text: &str| {
        text.strip_prefix('-')
            .and_then(|flags| flags.strip_suffix('m'))
            .is_some_and(|others| others.chars().all(|flag| "aqsnv".contains(flag)))
    };
    let clustered = commit
        .args
        .windows(2)
        .find(|pair| is_message_flag(&pair[0].text))
        .map(|pair| pair[1].text.as_str());
    let from_input = || {
        commit
            .input
            .filter(|_| commit.value("-F --file").is_some_and(|file| among(file, "- /dev/stdin")))
    };
    let message = clustered.or(commit.value("-m --message")).or_else(from_input)?;
    let subject = message.trim().lines().next()?.trim_end();
    let is_unknown = subject.contains(['$', '`'])
        && commit.args.iter().any(|word| word.expands && word.text.ends_with(message));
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
