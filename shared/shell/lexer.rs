//! Splits a POSIX or PowerShell command line into commands and words. Nothing is expanded.
//!
//! Invariant: every step moves forward and nesting is bounded, so any text is read in linear time.

use std::ops::Range;

use super::Dialect;
use super::syntax::{Edit, Joint, Node, Script, Word};

const MAX_DEPTH: usize = 16;

pub(crate) fn parse(text: &str, dialect: Dialect) -> Script<'_> {
    let mut lexer = Lexer {
        text,
        at: 0,
        posix: dialect == Dialect::Posix,
        depth: 0,
        broken: false,
        awaited: Vec::new(),
        heredocs: Vec::new(),
        edits: Vec::new(),
        merges: Vec::new(),
    };
    let nodes = lexer.list(None);
    Script {
        source: text,
        merges: lexer.merges,
        nodes: if lexer.broken { Vec::new() } else { nodes },
        heredocs: lexer.heredocs,
        edits: lexer.edits,
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    posix: bool,
    depth: usize,
    broken: bool,
    /// The delimiters of the heredocs whose bodies start on the next line.
    awaited: Vec<String>,
    heredocs: Vec<String>,
    edits: Vec<Edit>,
    merges: Vec<Range<usize>>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.at += next.len_utf8())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// The text up to `closer`, which is skipped too.
    fn through(&mut self, closer: &str) -> &'a str {
        let Some((inside, _)) = self.rest().split_once(closer) else {
            self.give_up();
            return "";
        };
        self.at += inside.len() + closer.len();
        inside
    }

    fn give_up(&mut self) {
        self.broken = true;
        self.at = self.text.len();
    }

    fn escape(&self) -> char {
        if self.posix { '\\' } else { '`' }
    }

    fn list(&mut self, closer: Option<char>) -> Vec<Node> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.give_up();
        }
        let mut nodes = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let mut node = self.command(closer);
            node.span = start..self.at;
            let is_empty =
                node.words.is_empty() && node.group.is_empty() && node.outputs.is_empty();
            let is_last = self.peek().is_none() || self.peek() == closer;
            if is_last {
                self.broken |= self.bump() != closer;
            } else {
                node.joint = self.joint(start, is_empty);
            }
            nodes.extend((!is_empty).then_some(node));
            if is_last {
                self.depth -= 1;
                return nodes;
            }
        }
    }

    fn joint(&mut self, command_start: usize, after_nothing: bool) -> Joint {
        let joints = [
            ("&&", Joint::And),
            ("||", Joint::Or),
            ("|&", Joint::Pipe),
            ("|", Joint::Pipe),
            ("&", Joint::Background),
        ];
        if let Some((_, joint)) = joints.into_iter().find(|(sign, _)| self.eat(sign)) {
            return joint;
        }
        let start = self.at;
        if self.bump() == Some('\n') {
            self.read_heredocs();
            let last_word = self.text[command_start..start].split_whitespace().next_back();
            let goes_on =
                after_nothing || matches!(last_word, Some("do" | "then" | "else" | "in" | "{"));
            self.edits.push((start..self.at, if goes_on { " " } else { "; " }.into()));
        }
        Joint::Then
    }

    fn read_heredocs(&mut self) {
        for delimiter in std::mem::take(&mut self.awaited) {
            let mut body = String::new();
            for line in self.rest().split_inclusive('\n') {
                // Bash also accepts `EOF)` as the end of a heredoc inside a substitution.
                let after = line.trim().strip_prefix(&delimiter);
                if self.depth > 1 && after.is_some_and(|after| after.starts_with(')')) {
                    self.at += line.len() - line.trim_start().len() + delimiter.len();
                    break;
                }
                self.at += line.len();
                if after == Some("") {
                    break;
                }
                body.push_str(line);
            }
            self.heredocs.push(body);
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            let start = self.at;
            let joins_lines = self
                .rest()
                .strip_prefix(self.escape())
                .is_some_and(|rest| rest.starts_with('\n') || rest.starts_with("\r\n"));
            if joins_lines {
                self.through("\n");
                self.edits.push((start..self.at, " ".into()));
            } else if !(self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\u{FEFF}")) {
                return;
            }
        }
    }

    /// Reads up to a joint, a closing bracket or the end.
    fn command(&mut self, closer: Option<char>) -> Node {
        let mut node = Node::default();
        loop {
            self.skip_blanks();
            let start = self.at;
            let Some(next) = self.peek().filter(|next| Some(*next) != closer) else { return node };
            match next {
                '#' => {
                    self.at += self.rest().find('\n').unwrap_or(self.rest().len());
                    self.edits.push((start..self.at, String::new()));
                }
                _ if self.redirect(&mut node) => {}
                '&' if !self.posix && node.words.is_empty() && !self.rest().starts_with("&&") => {
                    self.at += 1
                }
                '\n' | ';' | '|' | '&' | ')' => return node,
                '}' if !self.posix => return node,
                // `>` compares inside a test or a sum.
                '[' if self.posix && self.eat("[[ ") => node.words.push(self.opaque(start, "]]")),
                '(' if self.posix && self.eat("((") => node.words.push(self.opaque(start, "))")),
                '(' if self.posix && self.eat("(") => node.group.extend(self.list(Some(')'))),
                '{' if !self.posix && self.eat("{") => node.group.extend(self.list(Some('}'))),
                _ => {
                    let word = self.word(&mut node, closer);
                    node.words.push(word);
                }
            }
        }
    }

    fn opaque(&mut self, start: usize, closer: &str) -> Word {
        self.through(closer);
        Word { text: "test".into(), span: start..self.at, ..Word::default() }
    }

    fn redirect(&mut self, node: &mut Node) -> bool {
        let rest = self.rest();
        let sign =
            rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '&' || c == '*').unwrap_or(rest);
        let operators = ["<<<", "<<-", "<<", ">>", ">|", ">&", "<&", "<(", ">(", ">", "<"];
        let find = || operators.into_iter().find(|operator| sign.starts_with(operator));
        let Some(operator) = sign.starts_with(['<', '>']).then(find).flatten() else {
            return false;
        };
        if rest.starts_with("2>&1") {
            self.merges.push(self.text[..self.at].trim_end().len()..self.at + "2>&1".len());
        }
        self.at += rest.len() - sign.len() + operator.len();
        if operator.ends_with('(') {
            node.substitutions.push(self.list(Some(')')));
            node.words.push(Word { span: self.at..self.at, expands: true, ..Word::default() });
            return true;
        }
        self.skip_blanks();
        let target = self.word(node, None);
        match operator {
            "<<" | "<<-" => {
                node.heredoc = Some(self.heredocs.len() + self.awaited.len());
                self.awaited.push(target.text);
            }
            ">&" if target.text.chars().all(|c| c.is_ascii_digit() || c == '-') => {}
            _ if operator.starts_with('>') && !target.text.is_empty() => node.outputs.push(target),
            _ => {}
        }
        true
    }

    fn word(&mut self, node: &mut Node, closer: Option<char>) -> Word {
        let mut word = Word { span: self.at..self.at, ..Word::default() };
        while let Some(next) = self.peek() {
            let brackets = if self.posix { "()" } else { "){}" };
            if " \t\r\n;|&<>".contains(next) || brackets.contains(next) || Some(next) == closer {
                break;
            }
            if self.expansion(&mut word, node) || self.quoted(&mut word, node) {
                continue;
            }
            self.at += next.len_utf8();
            if next == self.escape() {
                self.escaped(&mut word, |_| true);
            } else {
                word.globs |= matches!(next, '*' | '?' | '[' | '{');
                word.text.push(next);
            }
        }
        word.span.end = self.at;
        word
    }

    fn escaped(&mut self, word: &mut Word, is_special: fn(char) -> bool) {
        match self.bump() {
            Some('\n') => self.edits.push((self.at - 2..self.at, String::new())),
            Some('n') if !self.posix => word.text.push('\n'),
            Some(next) if self.posix && !is_special(next) => word.text.extend(['\\', next]),
            next => word.text.extend(next),
        }
    }

    fn quoted(&mut self, word: &mut Word, node: &mut Node) -> bool {
        if !self.posix && (self.eat("@'") || self.eat("@\"")) {
            let start = self.at;
            let closer = if self.text[..start].ends_with('\'') { "\n'@" } else { "\n\"@" };
            word.text.push_str(self.through(closer).trim_start());
            self.edits.push((start..self.at.saturating_sub(2).max(start), "…".into()));
        } else if self.posix && self.eat("$'") {
            while let Some(next) = self.bump().filter(|next| *next != '\'') {
                let escaped = (next == '\\').then(|| self.bump()).flatten();
                word.text.push(if escaped == Some('n') { '\n' } else { escaped.unwrap_or(next) });
            }
        } else if self.eat("'") {
            word.text.push_str(self.through("'"));
            if !self.posix && self.peek() == Some('\'') {
                word.text.push('\'');
            }
        } else if self.eat("\"") {
            self.double_quoted(word, node);
        } else {
            return false;
        }
        true
    }

    fn double_quoted(&mut self, word: &mut Word, node: &mut Node) {
        loop {
            if self.peek() != Some('(') && self.expansion(word, node) {
                continue;
            }
            match self.bump() {
                None => return self.give_up(),
                Some('"') => return,
                Some(next) if next == self.escape() => self.escaped(word, |c| "\"\\$`".contains(c)),
                Some(next) => word.text.push(next),
            }
        }
    }

    /// A variable, a sum or a command's output.
    fn expansion(&mut self, word: &mut Word, node: &mut Node) -> bool {
        let start = self.at;
        let names_variable =
            |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || "_@*?!#$".contains(c));
        if self.posix && self.eat("$((") {
            self.through("))");
        } else if self.eat("${") {
            self.through("}");
        } else if self.posix && self.eat("`") {
            node.substitutions.push(self.list(Some('`')));
        } else if self.eat("$(") || !self.posix && self.eat("(") {
            let inner = self.list(Some(')'));
            if let Some(body) = self.printed_heredoc(&inner) {
                word.text.push_str(body.trim_end());
                return true;
            }
            node.substitutions.push(inner);
        } else if self.rest().strip_prefix('$').is_some_and(names_variable) {
            self.at += 1;
        } else {
            return false;
        }
        word.expands = true;
        word.text.push_str(&self.text[start..self.at]);
        true
    }

    /// The value of `$(cat <<EOF … EOF)`, the usual way to pass a long message.
    fn printed_heredoc(&self, nodes: &[Node]) -> Option<&String> {
        let [node] = nodes else { return None };
        let only_prints =
            matches!(&node.words[..], [word] if word.text == "cat") && node.outputs.is_empty();
        self.heredocs.get(node.heredoc.filter(|_| only_prints)?)
    }
}
