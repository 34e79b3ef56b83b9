//! Shortens what was said to the part that tells most: its start, and of a long text its end too.

use crate::base::text::one_line;
use crate::log::plain_text;

/// In a reply that is longer than this, code crowds out the words.
const KEEP_CODE_BYTES: usize = 500;
/// An end that is shorter than this says nothing.
const MIN_END_CHARS: usize = 50;
const PRAISE: [&str; 6] = ["perfect", "great", "excellent", "good", "exactly", "you're"];
const SUMMARY_WORDS: [&str; 5] = ["summary", "of", "changes", "made", "the"];

/// A reply on one line, without its layout, its longer code and its pleasantries.
pub(super) fn prose(markdown: &str) -> String {
    let mut prose = String::new();
    for line in plain_text(&simplified(markdown)).lines() {
        let line = line.trim().trim_start_matches("- ").trim_matches(['|', ' ']);
        let kept: String = sentences(line).filter(|sentence| !is_filler(sentence)).collect();
        if kept.is_empty() {
            continue;
        }
        let has_stop = prose.ends_with(['.', '!', '?', ':', ';', ',', '。', '？', '！']);
        prose.push_str(if has_stop || prose.is_empty() { " " } else { "; " });
        prose.push_str(kept.trim_end());
    }
    one_line(if prose.is_empty() { markdown } else { &prose })
}

/// Blocks of code become `[code]`, tables lose their head, and a heading gains a colon.
fn simplified(markdown: &str) -> String {
    let (mut kept, mut block) = (Vec::<String>::new(), Vec::<String>::new());
    for line in markdown.lines() {
        let text = line.trim();
        let is_fence = text.starts_with("```");
        if is_fence || !block.is_empty() {
            block.push(line.to_owned());
            if is_fence && block.len() > 1 {
                let is_kept = block.len() <= 3 || markdown.len() <= KEEP_CODE_BYTES;
                let code = std::mem::take(&mut block);
                kept.extend(if is_kept { code } else { vec!["\n[code]\n".to_owned()] });
            }
        } else if text.contains('|')
            && text.contains('-')
            && text.chars().all(|c| "|-: ".contains(c))
        {
            kept.pop();
        } else if let Some(heading) = text.strip_prefix("**").and_then(|it| it.strip_suffix("**"))
            && heading.ends_with(char::is_alphanumeric)
            && !heading.contains("**")
        {
            kept.push(format!("**{heading}:**"));
        } else {
            kept.push(line.to_owned());
        }
    }
    [kept, block].concat().join("\n")
}

/// Each sentence, with the space after it.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = sentence_ends(text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

/// The offsets at which a sentence or a list's entry begins. "1. " ends none.
fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', ';', '。']).filter_map(|(at, sign)| {
        let end = at + sign.len();
        let is_number = sign == "." && text[..at].ends_with(|c: char| c.is_ascii_digit());
        let has_space = text[end..].starts_with(' ');
        (sign == "。" || (has_space && !is_number)).then_some(end + usize::from(has_space))
    })
}

/// "Perfect!", "Summary", "Here's what I changed:".
fn is_filler(sentence: &str) -> bool {
    let sentence = sentence.trim().to_lowercase();
    let words: Vec<&str> = sentence.trim_end_matches(['.', '!', ':']).split(' ').collect();
    let is_praise =
        words.len() <= 2 && PRAISE.contains(&words[0]) && sentence.ends_with(['.', '!']);
    let announces = words[0] == "here's" || words.iter().any(|word| word.starts_with("summar"));
    // "Summary: Fixed the parser:" says what was done.
    let announces = announces && sentence.matches(':').count() == 1;
    is_praise
        || words.iter().all(|word| SUMMARY_WORDS.contains(word))
        || (announces && words.len() <= 8 && sentence.ends_with(':'))
}

/// At most `max` characters of a line, of which about `end_percent` come from its end.
pub(super) fn cut(text: &str, max: usize, end_percent: usize) -> String {
    if text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    let end_chars = max * end_percent / 100;
    if end_chars < MIN_END_CHARS {
        return format!("{}…", start(text, max - 1));
    }
    let end = end(text, end_chars);
    format!("{} … {end}", start(text, max - end.chars().count() - 3))
}

/// Up to a sentence's end where one is near, else to a word's.
fn start(text: &str, max: usize) -> &str {
    let start = &text[..text.char_indices().nth(max).map_or(text.len(), |(at, _)| at)];
    let sentence = sentence_ends(start).last().filter(|at| *at >= start.len() * 3 / 4);
    let word = start.rfind(' ').filter(|at| *at >= start.len() / 2);
    start[..sentence.or(word).unwrap_or(start.len())].trim_end_matches([';', ' '])
}

/// From a sentence's start where one is near, else from a word's.
fn end(text: &str, max: usize) -> &str {
    let end = &text[text.char_indices().nth_back(max - 1).map_or(0, |(at, _)| at)..];
    let is_near = |at: &usize| *at <= end.len() / 2;
    let sentence = sentence_ends(end).next().filter(is_near);
    end[sentence.or(end.find(' ').filter(is_near)).unwrap_or(0)..].trim_start()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_keeps_what_a_reply_says_and_drops_how_it_is_dressed() {
        let reply = format!(
            "Perfect! Tests pass. Here's a summary of the changes:\n\n**Summary**\n\n\
            - **Moved** `a.rs`\n- Good tests were added.\n\n```rust\n{}```\n\n**The files**\n\n\
            | File | Change |\n|---|---|\n| b.rs | new |\n\nRun:\n```sh\nmake\n```\nShall I push?",
            "call();\n".repeat(70)
        );
        let expected = "Tests pass. Moved `a.rs`; Good tests were added. [code]; The files: \
            b.rs | new; Run: make; Shall I push?";
        assert_eq!(prose(&reply), expected);
        assert_eq!(prose("Perfect!"), "Perfect!");
    }

    #[test]
    fn a_cut_keeps_both_ends_and_falls_between_sentences() {
        let text = format!(
            "It began. {}Shall I go on with the second half, or stop here?",
            "More words. ".repeat(50)
        );
        let short = cut(&text, 130, 45);
        assert!(short.starts_with("It began. More words."), "{short}");
        assert!(short.ends_with("words. … Shall I go on with the second half, or stop here?"));
    }

    #[test]
    fn no_cut_is_longer_than_asked() {
        for text in
            ["word ".repeat(300), "日本語。".repeat(300), "x".repeat(900), "…. ".repeat(300)]
        {
            for max in 20..400 {
                assert!(cut(&text, max, 45).chars().count() <= max);
            }
        }
    }
}
