//! The `@path` imports that Claude Code follows in `CLAUDE.md` and in the files that it imports.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::learnings::FILE_NAME;

pub(super) const MEMORY_FILE: &str = "CLAUDE.md";

/// The paths that Markdown imports. Code and comments import nothing.
pub(super) fn imports(markdown: &str) -> Vec<String> {
    let (mut paths, mut in_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => {
                let named = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
                paths.extend(named.map(path_in).filter(|path| !path.is_empty()).map(str::to_owned));
            }
            _ => {}
        }
    }
    paths
}

/// The client drops a fragment and the punctuation that ends a clause.
fn path_in(word: &str) -> &str {
    let path = word.split_once('#').map_or(word, |(path, _)| path);
    path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])
}

pub(super) fn imports_learnings(markdown: &str) -> bool {
    imports(markdown).iter().any(|path| path.trim_start_matches("./") == FILE_NAME)
}
