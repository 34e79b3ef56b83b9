//! A line that lists things, as many as its room holds.

/// A label and its entries, the most needed first.
pub(super) struct List {
    label: String,
    entries: Vec<String>,
    most: usize,
    separator: &'static str,
    /// The command that shows all of them.
    command: Option<&'static str>,
}

impl List {
    pub(crate) fn new(label: &str, most: usize, entries: impl IntoIterator<Item = String>) -> Self {
        let entries = entries.into_iter().collect();
        Self { label: label.to_owned(), entries, most, separator: "; ", command: None }
    }

    /// A line that is given as it is, or not at all.
    pub(crate) fn sentence(text: Option<String>) -> Self {
        Self::new("", 1, text)
    }

    pub(crate) fn of_paths(
        label: &str,
        most: usize,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut paths: Vec<String> =
            paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        // Each path after the first is given by its name alone where the folder is the same.
        for at in (1..paths.len().min(most)).rev() {
            let (before, own) = (paths[at - 1].rsplit_once('/'), paths[at].rsplit_once('/'));
            if let Some((_, (_, name))) =
                before.zip(own).filter(|(a, b)| a.0 == b.0 && a.0.len() > 8)
            {
                paths[at] = format!("…/{name}");
            }
        }
        Self {
            separator: ", ",
            ..Self::new(label, most, paths.iter().map(|it| super::quote::path(it)))
        }
    }

    pub(crate) fn shown_by(self, command: &'static str) -> Self {
        Self { command: Some(command), ..self }
    }

    /// The line, if its first entry fits. Its length is taken from `room`.
    pub(crate) fn fitted(&self, room: &mut usize) -> Option<String> {
        let with = |shown: usize| {
            let and = if self.separator == ", " { " and" } else { "; and" };
            let more = match (self.entries.len() - shown, self.command) {
                (0, _) => String::new(),
                (more, None) => format!("{and} {more} more"),
                (more, Some(command)) => format!("{and} {more} more: {command}"),
            };
            format!("{}{}{more}", self.label, self.entries[..shown].join(self.separator))
        };
        let mut lines = (1..=self.entries.len().min(self.most)).rev().map(with);
        let line = lines.find(|line| line.chars().count() < *room)?;
        *room -= line.chars().count() + 1;
        Some(line)
    }
}

/// Those of some lines that `room` holds, in order.
pub(super) fn fitted(lists: &[List], mut room: usize) -> Vec<String> {
    lists.iter().filter_map(|list| list.fitted(&mut room)).collect()
}
