//! One spelling for a repository's origin, however its URL is written.

use std::net::IpAddr;
use std::path::Path;

use globset::Glob;

use crate::Env;
use crate::base::files::{self, MAX_CONFIG_BYTES};

/// `host/owner/name` without credentials, or `/path` for a repository on this machine.
pub(super) fn normalize(env: &Env, url: &str) -> String {
    let url = url.trim().replace('\\', "/");
    let (is_ssh, (host, path)) = match url.split_once("://") {
        Some((scheme, rest)) => {
            (scheme.contains("ssh"), rest.split_once('/').unwrap_or((rest, "")))
        }
        None => {
            let scp = url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'));
            (scp.is_some(), scp.unwrap_or(("", &url)))
        }
    };
    let host = host.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
    let host = if is_ssh { behind_alias(env, host) } else { host.to_owned() };
    let path = path.split('?').next().unwrap_or_default().trim_matches('/');
    let origin = format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path));
    if host.is_empty() { origin } else { origin.to_lowercase() }
}

/// The origin that a clone of the repository at `path` has.
pub(super) fn of_path(env: &Env, path: &Path) -> String {
    normalize(env, &path.to_string_lossy())
}

/// Whether two origins have the same owner and name, on whatever hosts.
pub(super) fn is_namesake(one: &str, other: &str) -> bool {
    one.split_once('/').map(|parts| parts.1) == other.split_once('/').map(|parts| parts.1)
}

/// The host that ssh would connect to, under the name that an HTTPS clone has for it.
fn behind_alias(env: &Env, host: &str) -> String {
    let named = host_name(env, &env.home.join(".ssh/config"), host, 0);
    let named = named.filter(|name| name.parse::<IpAddr>().is_err() || !host.contains('.'));
    let name = named.as_deref().unwrap_or(host);
    // GitHub, GitLab and Bitbucket serve ssh on port 443 under these names.
    let plain = name.strip_prefix("ssh.").or(name.strip_prefix("altssh."));
    plain.filter(|rest| rest.contains('.')).unwrap_or(name).to_owned()
}

/// The first `HostName` that applies, as in ssh_config(5). `Match` blocks are skipped.
fn host_name(env: &Env, config: &Path, host: &str, depth: usize) -> Option<String> {
    const MAX_INCLUDES: usize = 3;
    let mut applies = true;
    for line in files::read_text(config, MAX_CONFIG_BYTES).ok()?.lines() {
        let words = shlex::split(&line.replacen('=', " ", 1)).unwrap_or_default();
        let Some((key, values)) = words.split_first() else { continue };
        match key.to_lowercase().as_str() {
            "host" => {
                let mut negated = values.iter().filter_map(|value| value.strip_prefix('!'));
                applies = values.iter().any(|pattern| matches(pattern, host))
                    && !negated.any(|pattern| matches(pattern, host));
            }
            "match" => applies = false,
            "hostname" if applies => return Some(values.first()?.replace("%h", host)),
            "include" if applies && depth < MAX_INCLUDES => {
                let mut included = values.iter().flat_map(|pattern| included(env, pattern));
                if let Some(name) = included.find_map(|file| host_name(env, &file, host, depth + 1))
                {
                    return Some(name);
                }
            }
            _ => {}
        }
    }
    None
}

fn included(env: &Env, pattern: &str) -> Vec<std::path::PathBuf> {
    let pattern = env.resolve(&if pattern.starts_with('~') {
        pattern.into()
    } else {
        env.home.join(".ssh").join(pattern)
    });
    let folder = files::parent_of(&pattern);
    let mut names = files::names_in(folder).unwrap_or_default();
    names.retain(|name| matches(&files::name_of(&pattern), name));
    names.sort();
    names.iter().map(|name| folder.join(name)).collect()
}

fn matches(pattern: &str, text: &str) -> bool {
    if pattern.contains(['*', '?']) {
        Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(text))
    } else {
        pattern == text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_remote_are_one_origin() {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let config = "Include conf.d/*\nHost *-job !old-job\n  HostName=ssh.example.com # 443\n\
                      Host example.com\n  HostName 10.0.0.5\n";
        files::write(&dir.path().join(".ssh/config"), config.as_bytes()).unwrap();
        files::write(&dir.path().join(".ssh/conf.d/a"), b"Host a work\nHostname example.com")
            .unwrap();
        for url in [
            "git@Example.com:Ana/tides.git",
            "https://ana:pw@example.com/ana/tides/",
            "ssh://git@example.com:22/ana/tides.git",
            "git@example.com-job:ana/tides",
            "work:ana/tides",
        ] {
            assert_eq!(normalize(&env, url), "example.com/ana/tides", "{url}");
        }
        assert_eq!(normalize(&env, "old-job:ana/tides"), "old-job/ana/tides");
        assert_eq!(normalize(&env, "https://work/ana/tides"), "work/ana/tides");
        assert_eq!(normalize(&env, "file:///srv/tides.git"), normalize(&env, "/srv/tides"));
    }
}
