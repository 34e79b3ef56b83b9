//! Wrapping up, and orphan recovery.

mod fold;
mod orphans;
mod owners;
mod recap;
mod routing;
mod save;

use std::path::PathBuf;

use crate::support::Sandbox;

/// A OneBrain vault whose logs folder is the store.
pub fn vault(settings: &str) -> Sandbox {
    let home = Sandbox::new();
    home.write("onebrain.yml", format!("# A vault\n{settings}"));
    home.wrapup(&["init"]).ok();
    home
}

/// A checkpoint as OneBrain writes one, so many minutes ago. `name` is `DATE-TOKEN-checkpoint-NN`.
pub fn foreign_checkpoint(home: &Sandbox, name: &str, decision: &str, minutes: i64) -> PathBuf {
    let (date, token) = (&name[..10], name[11..].split('-').next().unwrap());
    let text = format!(
        "---\ntags: [checkpoint, session-log]\ndate: {date}\nsession_token: {token}\ncheckpoint: 01\n\
         trigger: stop\nmerged: true\n---\n\n## What We Worked On\n\nPlanned the allotment.\n\n\
         ## Key Decisions\n\n- {decision}\n"
    );
    let path = home.write(format!("07-logs/checkpoint/{name}.md"), text);
    home.age_file(&path, minutes);
    path
}
