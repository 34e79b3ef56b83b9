//! Lists every `install/skills/NAME/SKILL.md`, so that a new skill needs no registering.

use std::path::Path;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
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
