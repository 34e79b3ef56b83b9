//! `wrapup man`: one page, with a subsection for each command.

use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_mangen::Man;
use wrapup::Result;
use wrapup::base::error::IoContext;

pub fn run() -> Result<ExitCode> {
    let mut cli = crate::Cli::command().disable_help_subcommand(true);
    cli.build();
    let page = render(&cli).at("write", Path::new("the manual page"))?;
    say!("{}", page.trim_end());
    Ok(ExitCode::SUCCESS)
}

fn render(cli: &clap::Command) -> std::io::Result<String> {
    let (man, mut top) = (Man::new(cli.clone()), Vec::new());
    man.render_title(&mut top)?;
    man.render_name_section(&mut top)?;
    man.render_synopsis_section(&mut top)?;
    man.render_options_section(&mut top)?;
    let mut page = format!("{}.SH COMMANDS\n", String::from_utf8_lossy(&top));
    add_commands(cli, &mut page);
    Ok(page)
}

fn add_commands(parent: &clap::Command, page: &mut String) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        if command.has_subcommands() {
            add_commands(command, page);
            continue;
        }
        // The options that every command has are listed once, at the top.
        let hide_shared = |arg: clap::Arg| {
            let shared = arg.is_global_set() || arg.get_id() == "help" || arg.is_hide_set();
            arg.hide(shared)
        };
        let help = command.clone().mut_args(hide_shared).render_help().to_string();
        page.push_str(&format!(".SS \"{}\"\n.nf\n", command.get_bin_name().unwrap_or_default()));
        for line in help.lines() {
            page.push_str(&format!("\\&{}\n", line.replace('\\', r"\e").replace('-', r"\-")));
        }
        page.push_str(".fi\n");
    }
}
