//! Programs that change something, beyond git, plain file writes and HTTP calls.

use super::syntax::Call;
use crate::base::text::among;

const ALWAYS: &str = "rm rmdir mv cp mkdir md ln chmod chown chgrp patch unlink del rd rename ren robocopy xcopy ssh scp sftp mosh plink at ansible-playbook useradd usermod userdel ssh-keygen ssh-copy-id mount umount reboot shutdown setx createdb dropdb pg_restore sendmail";

/// Programs, and the subcommands of theirs that change something.
#[rustfmt::skip]
const VERBS: &[(&str, &str)] = &[
    ("npm pnpm yarn bun deno", "install i ci add remove rm uninstall update up upgrade link unlink publish init create dedupe prune"),
    ("pip pipx uv poetry pdm pipenv conda mamba micromamba pixi rye twine", "install uninstall add remove sync lock update upgrade create init venv publish upload"),
    ("cargo rustup", "install uninstall add remove rm update new init publish yank fix"),
    ("go", "get install generate"),
    ("gem bundle composer dotnet pod flutter", "install uninstall add remove require update new push publish create"),
    ("mix", "deps.get deps.update deps.clean deps.unlock new ecto.create ecto.drop ecto.migrate ecto.rollback ecto.reset ecto.setup ecto.gen.migration ash.codegen ash.migrate ash.setup"),
    ("apt apt-get dnf yum apk zypper brew port snap flatpak winget choco scoop", "install reinstall uninstall remove purge autoremove upgrade dist-upgrade add del tap link"),
    ("mise asdf nvm pre-commit playwright", "install uninstall use upgrade"),
    ("systemctl launchctl sc pm2 supervisorctl", "start stop restart reload enable disable mask unmask daemon-reload load unload bootstrap bootout kickstart create delete"),
    ("docker podman docker-compose", "run up down start stop restart kill rm rmi push pull tag create prune cp"),
    ("kubectl oc helm", "apply create delete patch replace scale edit set label annotate drain cordon uncordon install upgrade uninstall rollback"),
    ("terraform tofu pulumi cdk sam serverless", "apply destroy import init up deploy"),
    ("vercel netlify fly flyctl wrangler firebase heroku railway", "deploy publish up"),
    ("alembic prisma rails rake flyway diesel sqlx manage.py", "upgrade downgrade revision migrate makemigrations generate db:migrate db:rollback db:seed db:create db:drop"),
    ("jj hg svn", "commit ci describe new squash rebase add push"),
    ("reg defaults", "add delete import write"),
];

pub(crate) fn is_change(call: &Call) -> bool {
    if call.is(ALWAYS) || call.program.starts_with("create-") {
        return true;
    }
    let verb = call.verb();
    match call.program {
        "yarn" | "bundle" if call.args.is_empty() => true,
        "uv" if verb.is("pip tool python") => verb.verb().is("install uninstall sync upgrade"),
        "go" if verb.is("mod work") => verb.verb().is("tidy init edit vendor use"),
        "docker" | "podman" if verb.is("compose container image volume network system") => is_listed(call, &verb.verb()),
        "kubectl" if verb.is("rollout") => verb.verb().is("restart undo"),
        "brew" if verb.is("services") => verb.verb().is("start stop restart"),
        "service" => verb.verb().is("start stop restart reload"),
        "python" if verb.program.ends_with("manage.py") => verb.verb().is("migrate makemigrations"),
        "python" | "node" | "ruby" => call.value("-c -e").or(call.input).is_some_and(script_writes),
        "psql" | "mysql" | "mariadb" | "sqlite3" | "duckdb" => call.texts().chain(call.input).any(sql_writes),
        "aws" | "gcloud" | "az" | "gsutil" | "doctl" | "rclone" => call.operands("--profile --region").iter().take(4).any(|word| among(word.text.split('-').next().unwrap_or_default(), "create delete update put deploy cp mv rm sync copy start stop terminate modify attach detach")),
        "crontab" => !call.has("-l") && !call.args.is_empty(),
        "schtasks" => call.texts().any(|text| among(&text.trim_start_matches('/').to_ascii_lowercase(), "create delete change run")),
        "find" => call.has("-delete"),
        "rsync" => !call.has_letter('n') && !call.has("--list-only"),
        "tar" => call.texts().next().is_some_and(|mode| among(mode, "--extract --create") || !mode.starts_with("--") && mode.contains(['x', 'c']) && !mode.contains('O')),
        "zip" | "unzip" | "gzip" | "gunzip" => !call.has("-l -p -t -c -dc") && !call.args.is_empty(),
        "pacman" | "dpkg" | "rpm" => call.has("-S -Sy -Syu -R -Rs -U -i"),
        _ => is_listed(call, &verb) || is_changing_cmdlet(call),
    }
}

/// Whether a change is made in an outside service, whose answer names what was made.
pub(crate) fn is_to_service(call: &Call) -> bool {
    call.is("gh glab aws gcloud az doctl kubectl oc helm terraform tofu pulumi cdk sam serverless vercel netlify fly flyctl wrangler firebase heroku railway")
        || call.verb().is("publish upload deploy")
}

fn is_listed(call: &Call, verb: &Call) -> bool {
    VERBS.iter().any(|(programs, verbs)| call.is(programs) && verb.is(verbs))
}

fn is_changing_cmdlet(call: &Call) -> bool {
    let Some((verb, noun)) = call.program.split_once('-') else { return false };
    match verb {
        "invoke" => noun == "command" && call.parameter("-computername -session").is_some(),
        "enter" => noun == "pssession",
        _ => {
            among(
                verb,
                "set new remove add clear copy move rename install uninstall update register unregister enable disable start stop restart expand compress publish",
            ) && among(
                noun,
                "item itemproperty content scheduledtask scheduledjob service module package archive acl computer localuser aduser netfirewallrule executionpolicy",
            ) && !call.texts().any(|text| text.to_ascii_lowercase().starts_with("env:"))
        }
    }
}

fn script_writes(script: &str) -> bool {
    let opens_to_write = |line: &str| {
        line.contains("open(")
            && ["'w'", "\"w\"", "'a'", "\"a\"", "'wb'", "\"wb\""]
                .iter()
                .any(|mode| line.contains(mode))
    };
    [".write_text(", ".write_bytes(", "writeFileSync(", "File.write("]
        .iter()
        .any(|call| script.contains(call))
        || script.lines().any(opens_to_write)
}

fn sql_writes(sql: &str) -> bool {
    let mut verbs = sql
        .split(';')
        .filter_map(|statement| statement.trim_start().split_once(char::is_whitespace));
    verbs.any(|(verb, _)| {
        among(
            &verb.to_ascii_lowercase(),
            "insert update delete create alter drop truncate grant revoke",
        )
    })
}
