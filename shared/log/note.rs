//! Adds tasks to somebody's project note, and keeps every byte that it had.

use super::syntax::Fences;
use super::task::Task;
use super::{Heading, heading};

/// A line with its line end, and what it is outside any fence.
struct Line<'a> {
    text: &'a str,
    heading: Option<(usize, String)>,
    is_open_task: bool,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn is_section(&self, name: &str) -> bool {
        self.heading
            .as_ref()
            .is_some_and(|(level, words)| *level == 2 && *words == heading::words(name))
    }
}

/// The note, whose line ends are as they were saved, with open tasks added to its Action Items.
pub fn with_tasks(note: &str, tasks: &[&str]) -> String {
    if note.contains('\r') && !note.contains('\n') {
        return with_tasks(&note.replace('\r', "\n"), tasks).replace('\n', "\r");
    }
    let mut fences = Fences::default();
    let line = |text| {
        let bare = Some(str::trim_end(text)).filter(|bare| !fences.inside(bare));
        let heading =
            bare.and_then(heading::split).map(|(level, name)| (level, heading::words(name)));
        Line { text, heading, is_open_task: bare.and_then(Task::parse).is_some_and(Task::is_open) }
    };
    let lines: Vec<Line<'_>> = note.split_inclusive('\n').map(line).collect();
    let mut new: Vec<String> = tasks.iter().map(|task| format!("- [ ] {task}")).collect();
    let section = |name: &str| lines.iter().position(|line| line.is_section(name));
    let at = match section(Heading::Actions.title()) {
        Some(heading) => place_in_section(&lines, heading, &mut new),
        None => {
            let at = section(Heading::Questions.title())
                .or_else(|| section("Related"))
                .unwrap_or(lines.len());
            let gap_before = (at > 0 && !lines[at - 1].is_blank()).then(String::new);
            new.splice(
                ..0,
                gap_before
                    .into_iter()
                    .chain([format!("## {}", Heading::Actions.title()), String::new()]),
            );
            new.extend((at < lines.len()).then(String::new));
            at
        }
    };
    let nearest_end =
        lines[..at].iter().rev().chain(&lines[at..]).find(|line| line.text.ends_with('\n'));
    let line_end =
        if nearest_end.is_some_and(|line| line.text.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let (before, after) = note.split_at(lines[..at].iter().map(|line| line.text.len()).sum());
    let unended = if before.is_empty() || before.ends_with('\n') { "" } else { line_end };
    [before, unended, &new.join(line_end), line_end, after].concat()
}

/// After the last open task with what is indented under it, else under the heading.
fn place_in_section(lines: &[Line<'_>], heading: usize, new: &mut Vec<String>) -> usize {
    let rest = &lines[heading + 1..];
    let section = &rest[..rest
        .iter()
        .position(|line| matches!(line.heading, Some((..=2, _))))
        .unwrap_or(rest.len())];
    if let Some(last) = section.iter().rposition(|line| line.is_open_task) {
        let under_it = section[last + 1..]
            .iter()
            .take_while(|line| line.text.starts_with([' ', '\t']) && !line.is_blank());
        return heading + 1 + last + 1 + under_it.count();
    }
    let at = heading + 1 + usize::from(section.first().is_some_and(Line::is_blank));
    let runs_into_text =
        lines.get(at).is_some_and(|next| !next.is_blank() && Task::parse(next.text).is_none());
    new.extend(runs_into_text.then(String::new));
    at
}

#[cfg(test)]
mod tests {
    use super::with_tasks;

    #[test]
    fn tasks_find_their_place_and_every_other_byte_stays() {
        let cases = [
            (
                "## Action Items\n\n- [ ] a\n  more\n- [x] b\n\n## X\n- [ ] c",
                "## Action Items\n\n- [ ] a\n  more\n- [ ] N\n- [x] b\n\n## X\n- [ ] c",
            ),
            ("## action items\r\n\r\n- [x] b\r\n", "## action items\r\n\r\n- [ ] N\r\n- [x] b\r\n"),
            ("# T\r## Action Items\r- [ ] a\r", "# T\r## Action Items\r- [ ] a\r- [ ] N\r"),
            ("## Action Items\n\n## Related\n", "## Action Items\n\n- [ ] N\n\n## Related\n"),
            (
                "# T\n## Related\n\n## Open Questions\n",
                "# T\n## Related\n\n## Action Items\n\n- [ ] N\n\n## Open Questions\n",
            ),
            ("# T\ntext\n## Related\n", "# T\ntext\n\n## Action Items\n\n- [ ] N\n\n## Related\n"),
            (
                "```\n## Action Items\n```",
                "```\n## Action Items\n```\n\n## Action Items\n\n- [ ] N\n",
            ),
            ("", "## Action Items\n\n- [ ] N\n"),
        ];
        for (note, expected) in cases {
            assert_eq!(with_tasks(note, &["N"]), expected);
        }
    }
}
