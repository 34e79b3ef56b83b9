//! A command as a log shows it: without what only shaped its output, so that repeats look alike.

use super::syntax::{Joint, Node};
use super::{Analysis, Dialect, display, lexer, wrappers};
use crate::base::text::among;

/// `dir` is the folder that the command starts in.
pub fn plain(analysis: &Analysis, dialect: Dialect, dir: &str) -> String {
    let text = analysis.display.as_str();
    let script = lexer::parse(text, dialect);
    let is_check = analysis.check.is_some();
    let mut edits: Vec<_> = script.merges.into_iter().map(|span| (span, String::new())).collect();
    let mut nodes = &script.nodes[..];
    while let [.., before, last] = nodes
        && before.joint == Joint::Pipe
        && last.joint != Joint::Background
        && last.outputs.is_empty()
        && (runs(last, "head tail cat") || is_check && runs(last, "grep egrep rg"))
    {
        edits.push((before.span.end..text.len(), String::new()));
        nodes = &nodes[..nodes.len() - 1];
    }
    while let [first, next, ..] = nodes {
        match &first.words[..] {
            [cd, target] if cd.text == "cd" && target.text != dir => {
                let inside = target.text.strip_prefix(dir).and_then(|rest| rest.strip_prefix('/'));
                let inside = inside.filter(|rest| !rest.is_empty() && !dir.is_empty());
                let is_bare = text[target.span.clone()] == target.text;
                edits.extend(inside.filter(|_| is_bare).map(|it| (target.span.clone(), it.into())));
                break;
            }
            [cd, _] if cd.text == "cd" => {}
            _ if is_check && only_sets_variables(first) => {}
            _ => break,
        }
        edits.push((first.span.start..next.span.start, String::new()));
        nodes = &nodes[1..];
    }
    display::render(text, edits)
}

/// It only prepares for, or spells out, a change that the files and commits show.
pub fn is_chore(command: &str) -> bool {
    let nodes = lexer::parse(command, Dialect::Posix).nodes;
    let chore = |node: &Node| {
        let verb = node.words.get(1).map(|word| word.text.as_str());
        runs(node, "mkdir cd ls pwd")
            || runs(node, "git") && matches!(verb, Some("add" | "status"))
            || runs(node, "cat") && verb.is_none() && !node.outputs.is_empty()
    };
    nodes.split_last().is_some_and(|(last, others)| {
        chore(last) && others.iter().all(|node| node.joint == Joint::And && chore(node))
    })
}

fn runs(node: &Node, programs: &str) -> bool {
    node.words.first().is_some_and(|word| among(&word.text, programs))
}

fn only_sets_variables(node: &Node) -> bool {
    let words = &node.words[usize::from(runs(node, "export"))..];
    !words.is_empty() && words.iter().all(|word| wrappers::is_assignment(&word.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_shapes_the_output_or_repeats_the_folder_goes() {
        for (command, expected) in [
            ("cd /app && make test 2>&1 | grep -E \"a | b\" | tail -5", "make test"),
            ("cd /app/core && make test", "cd core && make test"),
            ("cd /apple && make test", "cd /apple && make test"),
            ("make test | tail && git push", "make test | tail && git push"),
            ("make test | head -1 > out.txt", "make test | head -1 > out.txt"),
            ("echo 'a 2>&1  | tail'", "echo 'a 2>&1 | tail'"),
            ("S=/tmp/x\nexport A=1 && make test | tee $S/log", "make test | tee $S/log"),
        ] {
            let analysis = crate::shell::analyze(command, Dialect::Posix);
            assert_eq!(plain(&analysis, Dialect::Posix, "/app"), expected);
        }
    }
}
