//! A parsed command line, and the ways to read a call's arguments.

use crate::base::text::among;

use std::ops::Range;

/// A simple command or a bracketed group, and what joins it to the next.
#[derive(Debug, Default)]
pub(crate) struct Node {
    pub words: Vec<Word>,
    /// The commands inside `( … )`, or inside PowerShell's `{ … }`.
    pub group: Vec<Node>,
    /// The commands of each `$( … )` in its words.
    pub substitutions: Vec<Vec<Node>>,
    /// The targets of `>` and `>>`.
    pub outputs: Vec<Word>,
    /// Which of the script's heredocs it reads.
    pub heredoc: Option<usize>,
    pub joint: Joint,
    /// From its first word up to its joint.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Joint {
    /// `;`, a new line or the end.
    #[default]
    Then,
    And,
    Or,
    Pipe,
    Background,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Word {
    /// Without quotes and escapes. Variables and substitutions stay as spelled.
    pub text: String,
    pub span: Range<usize>,
    /// It holds a variable or a substitution, so its value is unknown.
    pub expands: bool,
    pub globs: bool,
}

/// Replaces a part of the command for display.
pub(crate) type Edit = (Range<usize>, String);

#[derive(Debug, Default)]
pub(crate) struct Script<'a> {
    pub source: &'a str,
    /// Empty when a quote or bracket is left open, or the nesting is too deep to follow.
    pub nodes: Vec<Node>,
    pub heredocs: Vec<String>,
    pub edits: Vec<Edit>,
    /// Where each `2>&1` stands.
    pub merges: Vec<Range<usize>>,
}

/// A program and its arguments. Sets of flags are written as one space-separated string.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    /// Lower case, with no folder and no `.exe`.
    pub program: &'a str,
    pub args: &'a [Word],
    /// The heredoc that it reads.
    pub input: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub(crate) fn is(&self, programs: &str) -> bool {
        among(self.program, programs)
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.args.iter().map(|word| word.text.as_str())
    }

    /// One of the flags is there, alone or as `--flag=value`.
    pub(crate) fn has(&self, flags: &str) -> bool {
        debug_assert!(flags.split(' ').all(|flag| flag.starts_with(['-', '+'])), "{flags}");
        self.texts().filter(|text| text.starts_with(['-', '+'])).any(|text| {
            among(&text[..text.bytes().take_while(|byte| *byte != b'=').count()], flags)
        })
    }

    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.texts().any(|text| text == word)
    }

    /// The letter is in a cluster of short flags, such as `-pi.bak`.
    pub(crate) fn has_letter(&self, letter: char) -> bool {
        let clusters = self.texts().filter_map(|text| text.strip_prefix('-'));
        clusters
            .filter_map(|cluster| cluster.split(|c: char| !c.is_ascii_alphanumeric()).next())
            .any(|letters| letters.len() <= 5 && letters.contains(letter))
    }

    /// The value of the first of these flags: `-X POST`, `-XPOST` or `--request=POST`.
    pub(crate) fn value(&self, flags: &str) -> Option<&'a str> {
        self.texts().enumerate().find_map(|(at, text)| {
            if among(text, flags) {
                return self.args.get(at + 1).map(|next| next.text.as_str());
            }
            flags.split(' ').find_map(|flag| {
                let rest = text.strip_prefix(flag)?;
                rest.strip_prefix('=').or((flag.len() == 2).then_some(rest))
            })
        })
    }

    /// The word after a PowerShell parameter, which may be in any case.
    pub(crate) fn parameter(&self, names: &str) -> Option<&'a Word> {
        let at = self.texts().position(|text| among(&text.to_ascii_lowercase(), names))?;
        self.args.get(at + 1)
    }

    /// The arguments that are neither flags nor the values of the `valued` flags.
    pub(crate) fn operands(&self, valued: &str) -> Vec<&'a Word> {
        let mut operands = Vec::new();
        let mut words = self.args.iter();
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if !word.text.starts_with('-') {
                operands.push(word);
            } else if among(&word.text, valued)
                || word.text.len() > 2 && among(&word.text.to_ascii_lowercase(), valued)
            {
                words.next();
            }
        }
        operands
    }

    /// The arguments from the first operand on.
    pub(crate) fn after_flags(&self, valued: &str) -> &'a [Word] {
        let mut at = 0;
        while let Some(word) = self.args.get(at).filter(|word| word.text.starts_with(['-', '+'])) {
            at += 1 + usize::from(among(&word.text, valued));
        }
        self.args.get(at..).unwrap_or_default()
    }

    /// The subcommand as a call of its own; its program is empty when there is none.
    pub(crate) fn subcommand(&self, valued: &str) -> Call<'a> {
        match self.after_flags(valued).split_first() {
            Some((name, args)) => Call { program: &name.text, args, ..*self },
            None => Call { program: "", args: &[], ..*self },
        }
    }

    /// The subcommand of a package manager, a build tool or a cloud client.
    pub(crate) fn verb(&self) -> Call<'a> {
        self.subcommand("-C -F -R -n -f -p -H --prefix --dir --cwd --filter --workspace --directory --project --manifest-path --config --color --repo --namespace --context --kubeconfig --profile --region --file --env-file --host")
    }
}
