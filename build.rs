//! Embeds the skills, and links the programs for a quick start.

use std::path::Path;
use std::process::Command;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    link_programs();
    list_skills()
}

/// On Linux with glibc, relocating a program and loading libgcc_s took a sixth of a Stop and more
/// of a short command. So the programs get a fixed address and their own unwinder.
fn link_programs() {
    let var = |name| env::var(name).unwrap_or_default();
    let is_native_glibc = var("TARGET") == var("HOST") && var("TARGET").ends_with("linux-gnu");
    // Another linker, such as zig's, may refuse what suits `cc`.
    let links_with_cc = var("RUSTC_LINKER").is_empty();
    let is_static = var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_native_glibc || !links_with_cc || is_static {
        return;
    }
    let asked = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    let unwinder = asked.ok().and_then(|output| String::from_utf8(output.stdout).ok());
    let unwinder = unwinder.as_deref().map(str::trim).filter(|path| Path::new(path).is_file());
    println!("cargo::rustc-link-arg-bins=-no-pie");
    if let Some(path) = unwinder {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{path},--no-whole-archive");
    }
}

/// Lists every `install/skills/NAME/SKILL.md`, so that a new skill needs no registering.
fn list_skills() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=install/skills");
    let mut names = Vec::new();
    for entry in fs::read_dir("install/skills")? {
        let entry = entry?;
        if entry.path().join("SKILL.md").is_file() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    let row = |name: &String| {
        let file = format!("/install/skills/{name}/SKILL.md");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),")
    };
    let rows: String = names.iter().map(row).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("skills.rs"), format!("&[{rows}]"))?)
}
