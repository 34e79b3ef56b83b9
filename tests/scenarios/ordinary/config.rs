//! A slip in a config never costs the user's privacy, nor a turn.

use wrapup::config::Config;

use crate::support::{Sandbox, files_under};

#[test]
fn nothing_is_stored_under_a_broken_config_and_it_catches_up_once_mended() {
    let good = "exclude = ['~/secret']\n[redact]\npatterns = ['ACME-\\d+']\n";
    for (broken, cause) in [
        (good.replace("d+']", "d+").into_bytes(), "config.toml: line 3"),
        (good.replace("secret'", "secret', 5").into_bytes(), "`exclude`: invalid type"),
        (good.replace("[redact]\npatterns", "redact").into_bytes(), "`redact`: invalid type"),
        (
            good.replace("ACME-", "(?<=ACME-)").into_bytes(),
            "number 1 does not compile: look-around",
        ),
        ([b"# caf\xE9\n", good.as_bytes()].concat(), "line 1 is not UTF-8"),
    ] {
        let home = Sandbox::new();
        home.write(home.wrapup_home.join("config.toml"), broken);
        let secret = home.write(home.home.join("secret/a.rs"), "").with_file_name("");
        let (mut kept, mut excluded) = (home.session("a"), home.session_in("b", secret));
        for session in [&mut kept, &mut excluded] {
            session.start_hook("startup");
            assert!(session.banner().contains(cause), "{}", session.banner());
            session.chat("Use ACME-42", "Used.");
            session.exit();
        }
        assert!(home.wrapup(&["sweep", "--all"]).fails(1).contains(cause));
        assert!(files_under(&home.wrapup_home.join("stores")).is_empty());

        home.configure(good);
        home.start_session("c");
        assert!(home.only_log().contains("Use [REDACTED]"));
    }
}

#[test]
#[cfg(unix)]
fn a_link_that_leads_nowhere_is_a_broken_config() {
    let home = Sandbox::new();
    std::fs::create_dir_all(&home.wrapup_home).unwrap();
    std::os::unix::fs::symlink("dotfiles/gone", home.wrapup_home.join("config.toml")).unwrap();
    let mut session = home.start_session("a");
    session.chat("Hello", "Hi.");
    assert!(session.banner().contains("leads nowhere") && home.checkpoints().is_empty());
}

#[test]
fn an_unknown_key_and_a_projects_broken_file_only_warn() {
    let home = Sandbox::new();
    home.configure(
        "Exclude = '~/secret'\nbriefing = 'Line'\nbreifing = 'off'\nnudge.minutes = 'x'",
    );
    home.write(".wrapup.toml", "[checkpoint");
    let mut session = home.start_session("a");
    session.chat("Hello", "Hi.");
    assert!(session.checkpoint_text().contains("Hello"));
    let Config { exclude, briefing, problems, .. } =
        Config::load(&home.env(), Some(&home.env().cwd)).unwrap();
    assert_eq!(format!("{exclude:?} {briefing:?} {}", problems.len()), r#"["~/secret"] Line 3"#);
}

#[test]
fn an_exclusion_matches_as_a_shell_would_or_is_named() {
    let home = Sandbox::new();
    let env = home.env();
    let load = |entry: &str| {
        home.configure(&format!("exclude = ['{entry}']"));
        Config::load(&env, None).unwrap()
    };
    for (entry, inside, outside) in [
        ("~/clients/*", "clients/a/src", "clientsx/a"),
        ("~/clients/**", "clients", "work/clients"),
        ("**/secret", "a/b/secret/c", "a/secrets"),
        ("$HOME/clients", "clients/a", "work"),
        ("${HOME}/*/acme-?", "work/acme-1/src", "work/x/acme-1"),
        ("~/{acme,globex}", "globex", "initech"),
        ("~/[work]", "[work]/a", "work"),
        ("~/cafe\u{301}*", "caf\u{E9}s", "cafes"),
    ] {
        let config = load(entry);
        let excludes = |folder| config.excludes(&env, &env.home.join(folder));
        assert!(excludes(inside) && !excludes(outside) && config.problems.is_empty(), "{entry}");
    }
    for (entry, cause) in [("$WORK/a", "WORK is not set"), ("~/[a", "unclosed"), ("secret", "**/")]
    {
        assert!(load(entry).problems[0].contains(cause), "{entry}");
    }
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
