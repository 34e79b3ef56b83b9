//! A slip in `config.toml` costs only itself, and never the user's privacy.

use wrapup::config::Config;

use crate::support::Sandbox;

const GOOD: &str = "exclude = ['~/secret']\nbriefing = 'line'\n\n[redact]\npatterns = [\n  \
    'ACME-\\d+', # ours\n  # 'OLD-\\d+',\n  'B-\\d+',\n]\n\n[nudge]\nenabled = false\n";

#[test]
fn one_slip_leaves_every_other_setting_in_force() {
    for (good, slip, told) in [
        ("briefing", "oops\nbriefing", Some("line 2")),
        ("'line'\n", "'line'\ncheckpoint.minutes = soon\n", Some("line 3")),
        ("exclude", "```toml\nexclude", Some("line 1")),
        ("['~/secret']", "['~/secret'", Some("line 1")),
        ("['~/secret']", "[“~/secret”]", Some("line 1")),
        ("['~/secret']", "['~/secret', 5]", Some("an entry of `exclude`")),
        ("['~/secret']", "'~/secret'", None),
        ("'line'", "'Line'", None),
        ("'ACME-\\d+'", "\"ACME-\\d+\"", Some("line 6")),
        (", # ours", " # ours", Some("line 8")),
        ("\n]\n", "\n", Some("quoted entries apply")),
        ("  # 'OLD-\\d+',", "]\n[redact]\npatterns = [", Some("duplicate key")),
        // Taken for a key of the section before, `enabled = false` would turn redaction off.
        ("[nudge]", "[nudge", Some("line 11")),
        ("ours", "caf\0", Some("line 6")),
    ] {
        let home = Sandbox::new();
        home.configure(&GOOD.replacen(good, slip, 1));
        let Config { exclude, redact, briefing, nudge, problems, .. } =
            Config::load(&home.env(), None).unwrap();
        assert_eq!(
            format!(
                "{exclude:?} {:?} {} {briefing:?} {}",
                redact.patterns, redact.enabled, nudge.enabled
            ),
            r#"["~/secret"] ["ACME-\\d+", "B-\\d+"] true Line false"#,
            "{slip}"
        );
        assert!(
            told.map_or(problems.is_empty(), |told| problems.iter().any(|it| it.contains(told))),
            "{slip}: {problems:?}"
        );
    }
}

#[test]
fn a_lost_header_does_not_turn_redaction_off() {
    for header in ["nudge]", "(nudge)", "nudge", "oops\n[\"nudge\"]"] {
        let home = Sandbox::new();
        home.configure(&GOOD.replace("[nudge]", header));
        let Config { redact, problems, .. } = Config::load(&home.env(), None).unwrap();
        assert!(redact.enabled && redact.patterns[0] == r"ACME-\d+", "{header}");
        assert!(problems.iter().any(|it| it.contains("redaction stays on")), "{problems:?}");
    }
}

#[test]
fn the_hooks_keep_secrets_out_under_a_broken_config_and_say_so() {
    let home = Sandbox::new();
    let legacy = [b"# caf\xE9\nstray\n", GOOD.replace("secret", "cafe\u{301}").as_bytes()].concat();
    home.write(home.wrapup_home.join("config.toml"), legacy);
    let mut session = home.start_session("a");
    assert!(
        session.banner().contains("line 1 is not UTF-8") && session.banner().contains("line 2")
    );
    session.chat("Use ACME-42", "Used.");
    assert!(session.checkpoint_text().contains("Use [REDACTED]"));

    let excluded = home.write(home.home.join("café/a.rs"), "").with_file_name("");
    let mut private = home.session_in("b", excluded);
    private.work("Private work", "a.rs", "Done.");
    assert_eq!(private.checkpoint_text(), "");
}

#[test]
fn a_vaults_value_that_cannot_be_used_is_named() {
    for (yaml, told) in [
        ("stats:\n  last_recap: 01/03/2026\n", "YYYY-MM-DD"),
        ("folders logs\n", "no `key: value` lines"),
        ("folders:\n\tlogs: a\n", "line 2"),
    ] {
        let home = Sandbox::new();
        home.write("onebrain.yml", yaml);
        let warning = home.wrapup(&["config"]).stderr;
        assert!(warning.contains(told), "{warning}");
    }
}
