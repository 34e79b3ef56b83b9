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

/// A flag is documented by its `--help`.
#[test]
fn every_command_is_in_the_manual_and_every_flag_has_help() {
    let cli = cli();
    let manual = pages(&["docs"]).join("\n");
    let code = format!("{}\n{}", code_spans(&manual).join("\n"), scripts(&manual));
    for command in commands(&cli) {
        let name = command.get_bin_name().unwrap().trim_start_matches("wrapup ");
        let named = regex::Regex::new(&format!(r"(?m)^(wrapup )?{name}\b")).unwrap();
        assert!(named.is_match(&code), "no page names {name}");
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            assert!(arg.get_help().is_some(), "{name}: {arg} has no help");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let link = regex::Regex::new(r"\]\(([^):#]*)#?([^):]*)\)").unwrap();
    for (folder, page) in [("", "README.md"), ("docs", "docs")] {
        for found in link.captures_iter(&pages(&[page]).join("\n")) {
            let file = Path::new(folder).join(&found[1]);
            assert!(root.join(&file).exists(), "{}", &found[0]);
            let target = pages(&[file.to_str().unwrap()]).join("\n").to_lowercase();
            let heading = format!("# {}\n", found[2].replace('-', " "));
            assert!(found[2].is_empty() || target.contains(&heading), "{}", &found[0]);
        }
    }
}
