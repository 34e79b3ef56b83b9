//! A command as a log shows it: without what only shaped its output, so that repeats look alike.

const PAGERS: [&str; 3] = ["head", "tail", "cat"];
const SEARCHES: [&str; 3] = ["grep", "egrep", "rg"];

/// The words of a command on one line, each with its quotes.
fn words(command: &str) -> Vec<&str> {
    let (mut quote, mut escaped) = (None, false);
    let apart = |c: char| {
        let literal = std::mem::replace(&mut escaped, false);
        match (quote, c) {
            _ if literal => return false,
            (None | Some('"'), '\\') => escaped = true,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && c == ' '
    };
    command.split(apart).filter(|word| !word.is_empty()).collect()
}

fn ends_step(word: &str) -> bool {
    matches!(word, "&&" | "||" | "&") || word.ends_with(';')
}

/// `dir` is the folder that the command starts in.
pub fn plain(command: &str, dir: &str, is_check: bool) -> String {
    let mut words = words(command);
    words.retain(|word| *word != "2>&1");
    while let Some(pipe) = words.iter().rposition(|word| *word == "|")
        && let [program, arguments @ ..] = &words[pipe + 1..]
        && (PAGERS.contains(program) || is_check && SEARCHES.contains(program))
        && !arguments
            .iter()
            .any(|word| ends_step(word) || word.starts_with(['>', '<']) || word.ends_with(')'))
    {
        words.truncate(pipe);
    }
    if let ["cd", target, "&&", ..] = words[..]
        && target.trim_matches(['"', '\'']) == dir
    {
        words.drain(..3);
    }
    if let ["cd", target, ..] = &mut words[..] {
        let inside = target.strip_prefix(dir).and_then(|rest| rest.strip_prefix('/'));
        *target = inside.filter(|rest| !rest.is_empty() && !dir.is_empty()).unwrap_or(target);
    }
    words.join(" ")
}

/// It only prepares for, or spells out, a change that the files and commits show.
pub fn is_chore(command: &str) -> bool {
    let words = words(command);
    let chore = |step: &[&str]| {
        matches!(
            step,
            ["mkdir" | "cd" | "ls" | "pwd", ..] | ["git", "add" | "status", ..] | ["cat", ">", ..]
        )
    };
    !words.iter().any(|word| *word == "|" || *word != "&&" && ends_step(word))
        && words.split(|word| *word == "&&").all(chore)
}

/// The words that say what each `&&` step runs: no `cd`, pipes, redirects or verbosity flags.
pub fn steps(command: &str) -> Vec<Vec<&str>> {
    let prints = |word: &str| matches!(word, "-v" | "-vv" | "-q" | "--verbose" | "--quiet");
    let words = words(command);
    let steps = words.split(|word| *word == "&&").filter(|step| step.first() != Some(&"cd"));
    steps
        .map(|step| step.iter().copied().take_while(|word| *word != "|"))
        .map(|step| step.filter(|word| !word.contains('>') && !prints(word)).collect())
        .collect()
}

/// The folders that it moves to.
pub fn folders_entered(command: &str) -> Vec<&str> {
    const MOVES: [&str; 2] = ["cd", "-C"];
    if !MOVES.iter().any(|word| command.contains(word)) {
        return Vec::new();
    }
    let words = words(command);
    let moves = words.windows(2).filter(|pair| MOVES.contains(&pair[0]));
    moves.map(|pair| pair[1].trim_matches(['"', '\'', ';'])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_shapes_the_output_or_repeats_the_folder_goes() {
        for (command, expected) in [
            ("cd /app && make test 2>&1 | grep -E \"a | b\" | tail -5", "make test"),
            ("cd /app/core && make test", "cd core && make test"),
            ("cd /apple && make test", "cd /apple && make test"),
            ("make test | tail && git push", "make test | tail && git push"),
            ("make test | head -1 > out.txt", "make test | head -1 > out.txt"),
            ("echo 'a 2>&1  | tail'", "echo 'a 2>&1  | tail'"),
        ] {
            assert_eq!(super::plain(command, "/app", true), expected);
        }
    }
}
