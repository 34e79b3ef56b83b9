//! Reads what can be read of a TOML file that does not parse: a bad line costs only itself.

use regex::Regex;
use toml::{Table, Value};

/// Lists that keep things out of the store. Each readable entry of a broken one still applies.
const PROTECTIVE_LISTS: [&str; 2] = ["exclude", "redact.patterns"];
const MAX_LINES: usize = 2000;

/// The settings in a text, and a sentence for each fault.
pub(super) fn parse(text: &str) -> (Table, Vec<String>) {
    let first_error = match text.parse::<Table>() {
        Ok(table) => return (table, Vec::new()),
        Err(error) => error,
    };
    let lines: Vec<&str> = text.lines().take(MAX_LINES).collect();
    let mut salvage = Salvage::default();
    for statement in statements(&lines) {
        salvage.add(statement.start + 1, &lines[statement]);
    }
    if salvage.faults.is_empty() {
        let line = line_of(text, &first_error) + 1;
        salvage.faults.push(format!("line {line}: {}", first_error.message()));
    }
    if text.lines().nth(MAX_LINES).is_some() {
        salvage.faults.push(format!("it does not parse, so only {MAX_LINES} lines are read"));
    }
    (salvage.table, salvage.faults)
}

#[derive(Default)]
struct Salvage {
    table: Table,
    faults: Vec<String>,
    /// Even a broken header opens its section, or its keys would be taken for the last one's.
    section: Vec<String>,
}

impl Salvage {
    fn add(&mut self, number: usize, lines: &[&str]) {
        let (text, header) = (lines.join("\n"), header_of(lines[0]));
        let is_header = header.is_some();
        if let Some(section) = header {
            self.section = section;
        }
        let table = text.parse::<Table>().unwrap_or_else(|error| {
            let entries = self.protective_entries(&text);
            let outcome = match entries {
                Some(_) => "its quoted entries apply as they are written",
                None if is_header => "the keys under it apply",
                None => "that line is ignored",
            };
            let line = number + line_of(&text, &error);
            self.faults.push(format!("line {line}: {}; {outcome}", error.message()));
            // The fault may be a stray line after a whole setting.
            entries.or_else(|| lines[0].parse().ok()).unwrap_or_default()
        });
        if !is_header {
            merge(&mut self.table, nested(&self.section, table));
        }
    }

    fn protective_entries(&self, statement: &str) -> Option<Table> {
        let at = statement.find('=')?;
        let (key, value) = (statement[..at].trim().to_lowercase(), &statement[at..]);
        let dotted: Vec<&str> = self.section.iter().chain([&key]).map(String::as_str).collect();
        if !PROTECTIVE_LISTS.contains(&dotted.join(".").to_lowercase().as_str()) {
            return None;
        }
        let entries = Some(quoted_in(value)).filter(|entries| !entries.is_empty())?;
        Some(Table::from_iter([(key, entries.into())]))
    }
}

/// The lines of each header or setting, with whatever follows it up to the next.
fn statements(lines: &[&str]) -> Vec<std::ops::Range<usize>> {
    let (mut starts, mut at) = (vec![0], 0);
    while let Some(line) = lines.get(at) {
        if at > 0 && (header_of(line).is_some() || starts_setting(line)) {
            starts.push(at);
        }
        let opened = ["'''", "\"\"\""].into_iter().find(|quotes| line.matches(quotes).count() == 1);
        let string_lines =
            opened.and_then(|quotes| lines[at + 1..].iter().position(|line| line.contains(quotes)));
        at += string_lines.map_or(1, |inside| inside + 2);
    }
    starts.push(lines.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn header_of(line: &str) -> Option<Vec<String>> {
    let name = line.trim().strip_prefix('[')?.trim_start_matches('[').split([']', '#']).next()?;
    let parts = name.splitn(3, '.').map(|part| part.trim().trim_matches(['"', '\'']).to_owned());
    name.trim_start().starts_with(char::is_alphabetic).then(|| parts.collect())
}

fn starts_setting(line: &str) -> bool {
    let is_key = |key: &str| format!("{key}=0").parse::<Table>().is_ok_and(|set| !set.is_empty());
    line.split_once('=').is_some_and(|(key, _)| is_key(key.trim()))
}

/// The strings outside comments. One with a bad escape, like `"C:\Users"`, is taken literally.
fn quoted_in(text: &str) -> Vec<Value> {
    let pattern = r#"#.*|[=\[,\s]("(?:[^"\\\n]|\\.)*"|"[^"\n]*"|'[^'\n]*'|[“‘][^”’\n]*[”’])"#;
    let quoted = Regex::new(pattern).expect("a valid pattern");
    let literal = |string: &str| {
        let mut inside = string.chars();
        inside.next();
        inside.next_back();
        Value::from(inside.as_str())
    };
    quoted
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .map(|string| string.parse().unwrap_or_else(|_| literal(string)))
        .filter(|entry| entry.as_str() != Some(""))
        .collect()
}

fn nested(section: &[String], table: Table) -> Table {
    section.iter().rfold(table, |inner, name| Table::from_iter([(name.clone(), inner.into())]))
}

/// A list that is given twice has the entries of both; of other values the later wins.
fn merge(into: &mut Table, from: Table) {
    for (key, value) in from {
        match (into.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) => old.extend(new),
            (_, value) => drop(into.insert(key, value)),
        }
    }
}

/// Counted from 0.
fn line_of(text: &str, error: &toml::de::Error) -> usize {
    let before = error.span().and_then(|span| text.get(..span.start));
    before.unwrap_or_default().matches('\n').count()
}
