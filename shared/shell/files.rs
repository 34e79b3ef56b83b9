//! The files that a program writes or removes, where its arguments say so plainly.

use super::git;
use super::syntax::{Call, Word};
use crate::base::text::among;

const PATH: &str = "-path -literalpath -filepath";
const VALUED_PARAMETERS: &str = "-value -encoding -itemtype -type -name -destination -newname -erroraction -filter -include -exclude -inputobject -width -delimiter";

pub(crate) fn written(call: &Call) -> Vec<Word> {
    let words = match call.program {
        "rm" | "del" | "erase" | "unlink" | "shred" | "trash" | "tee" => {
            call.operands(VALUED_PARAMETERS)
        }
        "touch" | "truncate" => call.operands("-d -t -r -s"),
        "cp" | "copy" | "ln" | "install" => return copied(call, false),
        "mv" | "move" => return copied(call, true),
        "sed" | "gsed" | "perl" => edited_in_place(call),
        "git" => return by_git(&git::subcommand(call)),
        "curl" => value_of(call, "-o --output -so -sSo -Lo -sLo -sSLo -fsSLo -fLo"),
        "wget" => value_of(call, "-O -qO --output-document"),
        "sort" => value_of(call, "-o"),
        "dd" => {
            return call
                .args
                .iter()
                .filter_map(|word| {
                    Some(Word { text: word.text.strip_prefix("of=")?.to_owned(), ..word.clone() })
                })
                .collect();
        }
        "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => {
            call.parameter("-outfile").into_iter().collect()
        }
        _ => return by_cmdlet(call),
    };
    words.into_iter().cloned().collect()
}

/// Those of the [`written`] files that are gone afterwards. They may be patterns.
pub(crate) fn removed(call: &Call) -> Vec<Word> {
    let inner = if call.is("git") { git::subcommand(call) } else { *call };
    let mut files = written(call);
    if inner.is("mv move move-item") {
        // The sources come first, and there is a target for each.
        files.truncate(files.len() / 2);
    } else if !inner.is("rm del erase unlink shred trash remove-item ri") {
        files.clear();
    }
    files
}

fn value_of<'a>(call: &Call<'a>, flags: &str) -> Vec<&'a Word> {
    call.args.windows(2).filter(|pair| among(&pair[0].text, flags)).map(|pair| &pair[1]).collect()
}

fn by_git(git: &Call) -> Vec<Word> {
    match git.program {
        _ if git.has("-n --cached") => Vec::new(),
        "rm" | "mv" => written(git),
        _ => Vec::new(),
    }
}

fn edited_in_place<'a>(call: &Call<'a>) -> Vec<&'a Word> {
    if !call.has_letter('i') && !call.has("--in-place") {
        return Vec::new();
    }
    const SCRIPT_FLAGS: &str = "-e -f -pe -ne -pie -Ee --expression --file";
    // The empty word is the backup suffix of macOS's `sed -i ''`.
    let operands = call
        .operands(SCRIPT_FLAGS)
        .into_iter()
        .filter(|word| !word.text.is_empty() && word.text != ".bak");
    operands.skip(usize::from(!call.has(SCRIPT_FLAGS))).collect()
}

fn copied(call: &Call, moves: bool) -> Vec<Word> {
    let mut sources = call.operands("-t -m -o -g -S -destination");
    let folder = value_of(call, "-t").pop();
    let named = folder.or(call.parameter("-destination"));
    let Some(target) = named.or_else(|| sources.pop().filter(|_| !sources.is_empty())) else {
        return Vec::new();
    };
    let into_folder = folder.is_some()
        || sources.len() > 1
        || target.text.ends_with(['/', '\\', '.'])
        || target.text == "~";
    let mut files: Vec<Word> =
        if moves { sources.iter().copied().cloned().collect() } else { Vec::new() };
    if into_folder {
        files.extend(sources.iter().take(200).map(|source| within(target, source)));
    } else {
        files.push(target.clone());
    }
    files
}

/// The file of the source's name in the folder.
fn within(folder: &Word, source: &Word) -> Word {
    let name =
        source.text.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
    let text = match folder.text.as_str() {
        "." | "./" => name.to_owned(),
        folder if folder.ends_with(['/', '\\']) => format!("{folder}{name}"),
        folder => format!("{folder}/{name}"),
    };
    Word {
        text,
        expands: folder.expands || source.expands,
        globs: folder.globs || source.globs,
        span: 0..0,
    }
}

fn by_cmdlet(call: &Call) -> Vec<Word> {
    if !call.is("set-content add-content clear-content out-file tee-object export-csv new-item ni remove-item ri copy-item move-item rename-item") {
        return Vec::new();
    }
    let operands = call.operands(VALUED_PARAMETERS);
    let Some(path) = call.parameter(PATH).or(operands.first().copied()) else { return Vec::new() };
    let second = || call.parameter("-destination -newname").or(operands.get(1).copied());
    let is_folder = call
        .parameter("-itemtype -type")
        .is_some_and(|kind| !kind.text.eq_ignore_ascii_case("file"));
    let target = || {
        second().map(|target| {
            if target.text.ends_with(['/', '\\', '.']) {
                within(target, path)
            } else {
                target.clone()
            }
        })
    };
    match call.program {
        _ if is_folder
            || path.text.to_ascii_lowercase().starts_with("env:")
            || call.parameter("-variable").is_some() =>
        {
            Vec::new()
        }
        "new-item" | "ni" => {
            vec![call.parameter("-name").map_or_else(|| path.clone(), |name| within(path, name))]
        }
        "copy-item" => target().into_iter().collect(),
        "move-item" => [path.clone()].into_iter().chain(target()).collect(),
        _ => listed(call, path),
    }
}

/// The paths of PowerShell's list `a, b,c`, which may span words.
fn listed(call: &Call, first: &Word) -> Vec<Word> {
    let mut files = Vec::new();
    for word in call.args.iter().skip_while(|word| word.span != first.span) {
        let paths = word.text.split(',').filter(|text| !text.is_empty());
        files.extend(paths.map(|text| Word { text: text.to_owned(), span: 0..0, ..*word }));
        if !word.text.ends_with(',') {
            break;
        }
    }
    files
}
