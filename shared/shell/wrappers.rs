//! Sees through programs that only run another: `sudo`, `npx`, `uv run`, `bash -c`.

use super::Dialect;
use super::syntax::{Call, Word};
use crate::base::text::among;

pub(crate) enum Inner<'a> {
    Words(&'a [Word]),
    /// Run elsewhere, in a container for one, so that its paths are not this machine's.
    Elsewhere(&'a [Word]),
    Script(String, Dialect),
}

/// A program's name as the tables spell it.
pub(crate) fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    let name = name.split('@').next().unwrap_or_default();
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if among(unversioned, "python pip") { unversioned } else { name }.to_owned()
}

pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// The words from the program on: without keywords, `NAME=value` and PowerShell's `$name =`.
pub(crate) fn without_prefixes(mut words: &[Word]) -> &[Word] {
    loop {
        words = match words {
            [name, sign, rest @ ..] if name.expands && sign.text == "=" => rest,
            [first, rest @ ..]
                if among(&first.text, "if then elif else while until do ! {")
                    || is_assignment(&first.text) =>
            {
                rest
            }
            _ => return words,
        }
    }
}

pub(crate) fn inner<'a>(call: &Call<'a>) -> Option<Inner<'a>> {
    let after = |valued| call.after_flags(valued);
    let from = |flags| {
        call.texts()
            .position(|text| among(&text.to_ascii_lowercase(), flags))
            .map(|at| &call.args[at + 1..])
    };
    let joined =
        |words: &[Word]| words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let words = match call.program {
        "command" if call.has("-v -V") => return None,
        "sudo" | "doas" => after("-u -g -h -p -C -D --user"),
        "env" | "cross-env" => after("-u -C --unset"),
        "time" | "nohup" | "command" | "exec" | "builtin" | "setsid" | "stdbuf" | "caffeinate"
        | "xvfb-run" | "unbuffer" => after("-f"),
        "nice" | "ionice" | "watch" => after("-n -c"),
        "timeout" | "gtimeout" | "flock" => after("-s -k -w --signal --kill-after").get(1..)?,
        "xargs" => after("-I -n -P -L -d -s -a -E"),
        "find" => {
            let words = from("-exec -execdir")?.split(|word| among(&word.text, "+ ;")).next()?;
            if call.has("-execdir") {
                return Some(Inner::Elsewhere(words));
            }
            words
        }
        "npx" | "bunx" | "pnpx" | "uvx" => after("-p --package --from --with --python"),
        "python" | "py" | "coverage"
            if after("-m -W -X").len() < call.args.len() || call.is("coverage") =>
        {
            from("-m")?
        }
        "bash" | "sh" | "zsh" | "dash" => return shell(call),
        "eval" => return Some(Inner::Script(joined(call.args), Dialect::Posix)),
        "pwsh" | "powershell" => {
            return Some(Inner::Script(joined(from("-c -command")?), Dialect::PowerShell));
        }
        "cmd" => return Some(Inner::Script(joined(from("/c //c")?), Dialect::PowerShell)),
        "docker" | "podman" | "docker-compose" => return container(call),
        _ => return runner(call),
    };
    Some(Inner::Words(words))
}

fn shell<'a>(call: &Call<'a>) -> Option<Inner<'a>> {
    let operands = call.after_flags("-o -eo -euo");
    let flags = Call { args: &call.args[..call.args.len() - operands.len()], ..*call };
    match operands.first() {
        _ if flags.has_letter('n') => None,
        Some(script) if flags.has_letter('c') => {
            Some(Inner::Script(script.text.clone(), Dialect::Posix))
        }
        Some(_) => Some(Inner::Words(operands)),
        None => Some(Inner::Script(call.input?.to_owned(), Dialect::Posix)),
    }
}

fn container<'a>(call: &Call<'a>) -> Option<Inner<'a>> {
    let verb = if call.verb().is("compose") { call.verb().verb() } else { call.verb() };
    let words = verb
        .after_flags("-e -u -w -v -p --env --user --workdir --name --volume --network --platform")
        .get(1..)?;
    (verb.is("exec") || verb.is("run") && verb.has("--rm")).then_some(Inner::Elsewhere(words))
}

/// `uv run`, `bundle exec` and their like.
fn runner<'a>(call: &Call<'a>) -> Option<Inner<'a>> {
    let verb =
        if call.is("uv") && call.verb().is("tool") { call.verb().verb() } else { call.verb() };
    let runs = match call.program {
        "uv" | "poetry" | "pipenv" | "pdm" | "pipx" | "hatch" | "rye" | "pixi" | "conda"
        | "micromamba" => verb.is("run"),
        "npm" | "pnpm" | "yarn" | "bun" | "bundle" => verb.is("exec dlx x"),
        "mise" | "direnv" | "op" | "doppler" | "dotenv"
            if !call.is("mise") || verb.is("exec x") =>
        {
            let at = call.texts().position(|text| text == "--")?;
            return Some(Inner::Words(&call.args[at + 1..]));
        }
        _ => false,
    };
    runs.then(|| Inner::Words(verb.after_flags("-p -n -e --with --python --project --directory --group --extra --package --env-file --from")))
}
