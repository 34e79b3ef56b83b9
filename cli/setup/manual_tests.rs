//! Holds the manual, the skills and each `--help` against the real command line.

use std::path::Path;

use clap::{Command, CommandFactory};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use wrapup::base::files::{self, MAX_DOCUMENT_BYTES};

fn cli() -> Command {
    let mut cli = crate::Cli::command().disable_help_subcommand(true);
    cli.build();
    cli
}

/// Every command that `--help` lists, at any depth.
fn commands(parent: &Command) -> Vec<&Command> {
    let listed = parent.get_subcommands().filter(|command| !command.is_hide_set());
    listed.flat_map(|command| [vec![command], commands(command)].concat()).collect()
}

fn pages(places: &[&str]) -> Vec<String> {
    let places = places.iter().map(|place| Path::new(env!("CARGO_MANIFEST_DIR")).join(place));
    places
        .flat_map(|path| if path.is_dir() { files::all_under(&path).unwrap() } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| files::read_text(&path, MAX_DOCUMENT_BYTES).unwrap())
        .collect()
}

fn code_spans(page: &str) -> Vec<String> {
    let span = |event| match event {
        Event::Code(text) => Some(text.into_string()),
        _ => None,
    };
    Parser::new(page).filter_map(span).collect()
}

/// What a page's shell blocks tell the reader to type.
fn scripts(page: &str) -> String {
    let (mut script, mut language) = (String::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => language = name.into(),
            Event::End(_) => language.clear(),
            Event::Text(text) if language == "sh" => script += &text,
            Event::Text(text) if language == "console" => {
                script
                    .extend(text.split_inclusive('\n').filter_map(|line| line.strip_prefix("$ ")));
            }
            _ => {}
        }
    }
    script
}

/// The words of each `wrapup` command in a script.
fn calls(script: &str) -> Vec<Vec<String>> {
    let word = regex::Regex::new(r#"'[^']*'|"[^"]*"|\S+"#).unwrap();
    let script = script.replace("\\\n", "");
    let parts = script.lines().flat_map(|line| line.split("&&"));
    let words = |part: &str| -> Vec<String> {
        let words = word.find_iter(part).map(|found| found.as_str());
        words.take_while(|word| !["#", ">", "|"].contains(word)).map(str::to_owned).collect()
    };
    parts.filter(|part| part.trim_start().starts_with("wrapup ")).map(words).collect()
}

#[test]
fn every_example_parses() {
    let cli = cli();
    let mut examples = calls(&scripts(&pages(&["README.md", "docs"]).join("\n")));
    assert!(!examples.is_empty());
    for command in commands(&cli) {
        let own = calls(&command.get_after_help().unwrap_or_default().to_string());
        let name = command.get_bin_name().unwrap();
        assert!(own.iter().any(|words| words.join(" ").starts_with(name)), "{name} has no example");
        examples.extend(own);
    }
    for words in examples {
        if let Err(error) = cli.clone().try_get_matches_from(&words) {
            panic!("{}\n{error}", words.join(" "));
        }
    }
}

/// In running text a command has placeholders and brackets, so only its names are checked.
#[test]
fn every_command_and_flag_that_a_text_names_exists() {
    let (cli, flag) = (cli(), regex::Regex::new("--([a-z-]+)").unwrap());
    let spans = code_spans(&pages(&["README.md", "docs", "install"]).join("\n"));
    for words in calls(&spans.join("\n")) {
        let (mut command, text) = (&cli, words.join(" "));
        let is_name = |word: &&String| word.bytes().all(|byte| byte.is_ascii_lowercase());
        for name in words[1..].iter().take_while(is_name) {
            if command.has_subcommands() {
                command = command.find_subcommand(name).unwrap_or_else(|| panic!("{text}"));
            }
        }
        for named in flag.captures_iter(&text) {
            assert!(command.get_arguments().any(|arg| arg.get_long() == Some(&named[1])), "{text}");
        }
    }
}

#[test]
fn every_command_and_flag_is_in_the_manual() {
    let cli = cli();
    let code = |page: &String| format!("{}\n{}", code_spans(page).join("\n"), scripts(page));
    let pages: Vec<String> = pages(&["docs"]).iter().map(code).collect();
    for command in commands(&cli) {
        let name = command.get_bin_name().unwrap().trim_start_matches("wrapup ");
        let named = regex::Regex::new(&format!(r"(?m)^(wrapup )?{name}\b")).unwrap();
        let about: Vec<&String> = pages.iter().filter(|page| named.is_match(page)).collect();
        assert!(!about.is_empty(), "no page names {name}");
        let own = command.get_arguments().filter(|arg| !arg.is_global_set());
        // `--session` is the same for every command.
        for flag in
            own.filter_map(|arg| arg.get_long()).filter(|f| !["help", "session"].contains(f))
        {
            let flag = format!("--{flag}");
            assert!(about.iter().any(|page| page.contains(&flag)), "no page has {name} {flag}");
        }
    }
}
