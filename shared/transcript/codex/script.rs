//! The tool calls in a script. Since 0.144 the model writes JavaScript that calls its tools, and
//! some versions record the commands nowhere else.
//!
//! Nothing is evaluated: only an argument that is a string, or a constant that holds one, is read.

use std::iter::Peekable;
use std::str::CharIndices;

use crate::transcript::event::Tool;

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Sign(char),
}

/// The script's commands, task lists and MCP calls, in the order written.
pub(super) fn tools(source: &str) -> Vec<Tool> {
    let tokens = tokens(source);
    let call_at = |at: usize| {
        let [
            Token::Name("tools"),
            Token::Sign('.'),
            Token::Name(name),
            Token::Sign('('),
            rest @ ..,
        ] = &tokens[at..]
        else {
            return None;
        };
        let values = |key| values(key, up_to_closing(rest), &tokens[..at]).into_iter();
        match *name {
            "exec_command" | "shell_command" => Some(Tool::Shell {
                command: values("cmd").chain(values("command")).next()?,
                powershell: cfg!(windows),
                dir: values("workdir").next(),
            }),
            "update_plan" => {
                let tasks: Vec<_> = values("step").zip(values("status")).collect();
                (!tasks.is_empty()).then_some(Tool::TaskList(tasks))
            }
            name => name.starts_with("mcp__").then(|| Tool::named(name)),
        }
    };
    (0..tokens.len()).filter_map(call_at).collect()
}

fn up_to_closing<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let mut depth = 1;
    let closes = |token: &Token| {
        depth += i32::from(*token == Token::Sign('(')) - i32::from(*token == Token::Sign(')'));
        depth == 0
    };
    &tokens[..tokens.iter().position(closes).unwrap_or(tokens.len())]
}

/// The strings under a key, in `{key: "text"}`, `{key: constant}` or `{key}`.
fn values(key: &str, arguments: &[Token], before: &[Token]) -> Vec<String> {
    let constant = |name: &str| {
        before.windows(3).rev().find_map(|tokens| match tokens {
            [Token::Name(it), Token::Sign('='), Token::Text(text)] if *it == name => {
                Some(text.clone())
            }
            _ => None,
        })
    };
    let value_at = |at: usize| {
        let [Token::Sign('{' | ','), name, rest @ ..] = &arguments[at..] else { return None };
        match (name, rest) {
            (Token::Name(name), _) if *name != key => None,
            (Token::Text(name), _) if name != key => None,
            (Token::Sign(_), _) => None,
            (_, [Token::Sign(':'), Token::Text(text), ..]) => Some(text.clone()),
            (_, [Token::Sign(':'), Token::Name(name), ..]) => constant(name),
            (_, [Token::Sign(',' | '}'), ..]) => constant(key),
            _ => None,
        }
    };
    (0..arguments.len()).filter_map(value_at).collect()
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut tokens, mut chars) = (Vec::new(), source.char_indices().peekable());
    while let Some((start, c)) = chars.next() {
        if matches!(c, '"' | '\'' | '`') {
            tokens.push(Token::Text(string(c, &mut chars)));
        } else if source[start..].starts_with("//") {
            chars.find(|(_, c)| *c == '\n');
        } else if in_name(c) {
            while chars.next_if(|(_, c)| in_name(*c)).is_some() {}
            let end = chars.peek().map_or(source.len(), |(end, _)| *end);
            tokens.push(Token::Name(&source[start..end]));
        } else if !c.is_whitespace() {
            tokens.push(Token::Sign(c));
        }
    }
    tokens
}

fn string(quote: char, chars: &mut Peekable<CharIndices>) -> String {
    let mut text = String::new();
    let mut chars = chars.map(|(_, c)| c);
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            Some('u') => {
                let code = u32::from_str_radix(&String::from_iter(chars.by_ref().take(4)), 16);
                text.push(code.ok().and_then(char::from_u32).unwrap_or('\u{FFFD}'));
            }
            Some(escaped) => text.push(escaped),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(source: &str) -> Vec<(String, Option<String>)> {
        let command = |tool| match tool {
            Tool::Shell { command, dir, .. } => Some((command, dir)),
            _ => None,
        };
        tools(source).into_iter().filter_map(command).collect()
    }

    #[test]
    fn a_command_is_read_however_it_is_quoted() {
        for source in [
            r#"await tools.exec_command({cmd: "echo \"é\"\nls", workdir: "/a"})"#,
            r#"tools.exec_command({"workdir":"/a","cmd":"echo \"\u00e9\"\nls"})"#,
            "// it's short\nconst cmd = `echo \"é\"\nls`, d = '/a'; tools.exec_command({cmd, workdir: d})",
        ] {
            assert_eq!(
                commands(source),
                [("echo \"é\"\nls".into(), Some("/a".into()))],
                "{source}"
            );
        }
    }

    #[test]
    fn a_call_inside_a_string_or_with_a_computed_command_is_not_claimed() {
        assert_eq!(commands(r#"text("tools.exec_command({cmd: 'rm a'})")"#), []);
        assert_eq!(commands("list.map(cmd => tools.exec_command({cmd})); f({cmd: 'rm a'})"), []);
    }
}
