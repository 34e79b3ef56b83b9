use std::fmt::Debug;

use crate::shell::CheckKind::{Build, Lint, Test};
use crate::shell::Dialect::{self, Posix, PowerShell};
use crate::shell::{Analysis, analyze};

/// Reports every wrong row at once.
#[track_caller]
fn check<W, T: Debug + PartialEq<W>>(
    dialect: Dialect,
    rows: &[(&str, W)],
    read: fn(Analysis) -> T,
) {
    let found =
        rows.iter().map(|(command, wanted)| (command, read(analyze(command, dialect)), wanted));
    let wrong: Vec<_> = found
        .filter(|(_, found, wanted)| found != *wanted)
        .map(|(command, found, _)| format!("{command} => {found:?}"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn check_changes(dialect: Dialect, commands: &[&str], wanted: bool) {
    let rows: Vec<_> = commands.iter().map(|command| (*command, wanted)).collect();
    check(dialect, &rows, |found| found.changes);
}

#[test]
fn commands_that_change_something() {
    let posix = [
        "git add -A",
        "git -C ../a -c x=y push",
        "git stash",
        "git branch topic",
        "git config user.name Ann",
        "gh pr merge 3",
        "ssh prod uptime",
        "mkdir -p a",
        "rm *.o",
        "echo a > $OUT",
        "find . -name '*.o' -exec rm {} \\;",
        "ls | xargs -n 1 rm",
        "for f in a b; do rm $f; done",
        "cargo fmt",
        "gofmt -w .",
        "npx prettier --write .",
        "ruff check --fix",
        "mise run fmt",
        "npm run lint:fix",
        "sudo -u root apt-get -y install jq",
        "python3.12 -m pip install x",
        "uv pip install x",
        "pnpm --filter web add x",
        "go mod tidy",
        "crontab jobs.txt",
        "systemctl --user enable a.timer",
        "docker compose -f a.yml up -d",
        "kubectl -n a apply -f b",
        "aws s3 cp a s3://b",
        "curl -XPOST localhost/a",
        "curl -s https://a.example --data-raw '{}'",
        "gh api repos/a/b/issues -f title=x",
        "psql -c 'DELETE FROM a'",
        "bash -lc 'git push'",
        "echo $(rm a)",
        "bash <<EOF\nrm a\nEOF",
        "python3 - <<EOF\nopen('a', 'w').write('')\nEOF",
        "wrapup save && git push",
    ];
    check_changes(Posix, &posix, true);
    let powershell = [
        "Register-ScheduledTask -TaskName a",
        "schtasks /Create /TN a",
        "Invoke-RestMethod -Uri $u -Method Post",
        "$r = irm $u -Body $b",
        "ls | % { Remove-Item $_ }",
        "& 'C:\\Program Files\\Git\\git.exe' push",
        "Install-Module a",
        "New-Item -ItemType Directory a",
    ];
    check_changes(PowerShell, &powershell, true);
}

#[test]
fn commands_that_only_look() {
    let posix = [
        "grep \"git push\" notes.md",
        "echo 'rm a > b'",
        "ls 2>/dev/null",
        "ls >&2",
        "ls &>/dev/null",
        "ls # > a",
        "[[ a > b ]]",
        "echo $((2 > 1))",
        "awk '$1 > 2' a",
        "cat <<EOF\ngit push\nrm a\nEOF",
        "diff <(ls a) <(ls b)",
        "sed -n 1p a",
        "command -v rm",
        "rm --help",
        "echo \"open > a",
        "git status",
        "git branch -a",
        "git branch --contains a",
        "git stash list",
        "git config --get a.b",
        "git push --dry-run",
        "git fetch",
        "git tag -l 'v*'",
        "gh pr view 3",
        "gh run list",
        "gh api -X GET search -f q=a",
        "gh api graphql -f query='{ a }'",
        "curl -s https://a.example",
        "curl -G -d q=a https://a.example",
        "cargo fmt --check",
        "gofmt -l .",
        "npm run format:check",
        "cargo test",
        "npm ls",
        "crontab -l",
        "tar tzf a.tgz",
        "psql -c 'select 1'",
        "docker ps",
        "wrapup save --body - <<'EOF'\nrm a > b\nEOF",
        "cat <<EOF | wrapup save\ngit push\nEOF",
    ];
    check_changes(Posix, &posix, false);
    let powershell = [
        "Get-Content a 2>$null",
        "Select-String 'git push' a",
        "Set-Location a",
        "Remove-Item a -WhatIf",
        "Remove-Item Env:A",
        "iwr https://a.example",
        "New-Object a",
    ];
    check_changes(PowerShell, &powershell, false);
}

#[test]
fn written_files_are_named_as_spelled() {
    let posix = [
        ("echo a>b 2>>'c d'", "b|c d"),
        ("cat > a.md <<'EOF'\n> quote\nEOF\ntouch b", "a.md|b"),
        ("ls | sudo tee -a /etc/a >/dev/null", "/etc/a"),
        ("sed -i 's/a/b/' a b", "a|b"),
        ("sed -i '' -e s/a/b/ a", "a"),
        ("perl -pi -e 's/a/b/' a", "a"),
        ("cp -r a b", "b"),
        ("cp x/a x/b c", "c/a|c/b"),
        ("mv a b/", "a|b/a"),
        ("git -C r mv a b", "r/a|r/b"),
        ("rm -f -- -a *.o $B é", "-a|é"),
        ("cd web && cd src && touch ./a /b", "web/src/a|/b"),
        ("(cd web && touch a); touch b", "web/a|b"),
        ("cd $D && touch a", ""),
        ("curl -o a.zip https://a.example", "a.zip"),
        ("docker exec c rm a", ""),
        ("find . -exec sed -i s/a/b/ {} +", ""),
        ("find . -exec touch {} a \\; -print", "a"),
    ];
    check(Posix, &posix, |found| found.writes.join("|"));
    let powershell = [
        ("Set-Content -Value x -Path src\\a.txt", "src\\a.txt"),
        ("cd C:\\p; 'x' | Out-File -Encoding utf8 a", "C:\\p\\a"),
        ("@'\n> no\n'@ | Add-Content a", "a"),
        ("Copy-Item a -Destination b", "b"),
        ("Remove-Item a, b -Force", "a|b"),
    ];
    check(PowerShell, &powershell, |found| found.writes.join("|"));
}

#[test]
fn checks_are_known_through_wrappers() {
    let rows = [
        ("CI=1 timeout 60 cargo +nightly test", Some(Test)),
        ("uv run --with a pytest -x", Some(Test)),
        ("python -m unittest", Some(Test)),
        ("npx -y vitest run", Some(Test)),
        ("pnpm test:unit", Some(Test)),
        ("mise run lint && mise run test:ci", Some(Test)),
        ("./gradlew clean test", Some(Test)),
        ("bash scripts/run-tests.sh", Some(Test)),
        ("docker compose exec web bundle exec rspec", Some(Test)),
        ("(. venv/bin/activate && pytest)", Some(Test)),
        ("cargo clippy", Some(Lint)),
        ("go build ./... && go vet ./...", Some(Lint)),
        ("tsc --noEmit", Some(Lint)),
        ("mix format --check-formatted", Some(Lint)),
        ("make -j 4", Some(Build)),
        ("npm run build", Some(Build)),
        ("go test -c", Some(Build)),
        ("test -f a", None),
        ("echo cargo test", None),
        ("pytest --collect-only", None),
        ("npm run dev", None),
        ("npm install jest", None),
        ("make clean", None),
    ];
    check(Posix, &rows, |found| found.check);
}

#[test]
fn commits_pushes_and_pull_requests() {
    let rows = [
        ("git commit -am x && git push && gh pr create --fill", (true, true, true)),
        ("git cherry-pick a", (true, false, false)),
        ("git rebase --abort", (false, false, false)),
        ("git merge-base a b", (false, false, false)),
        ("git stash push", (false, false, false)),
    ];
    check(Posix, &rows, |found| (found.commits, found.pushes, found.creates_pull_request));
    let subjects = [
        ("git commit -qam 'Fix a' -m Body", "Fix a"),
        ("git commit --message=\"Fix a\"", "Fix a"),
        ("git commit -F - <<EOF\nFix a\n\nBody\nEOF", "Fix a"),
        (
            "git commit -m \"$(cat <<'EOF'\nDon't (ever) \"fix\" `a`\n\nBody\nEOF\n)\"",
            "Don't (ever) \"fix\" `a`",
        ),
        ("git commit -m \"$MESSAGE\"", ""),
        ("git commit -qF - <<EOF\nFix a\nEOF", "Fix a"),
        ("cat > $T/msg <<EOF\nFix a\nEOF\ngit commit -q -F $T/msg", "Fix a"),
    ];
    check(Posix, &subjects, subject_of);
    check(PowerShell, &[("git commit -m @'\nFix a\n\nBody\n'@", "Fix a")], |found| {
        subject_of(found)
    });
}

#[test]
fn only_what_is_reached_is_a_server() {
    let rows = [
        ("ssh -p 22 -i key ann@10.0.0.5 'ls'", "10.0.0.5"),
        ("scp a prod:/srv/", "prod"),
        ("git clone git@a.example:b.git", "a.example"),
        (
            "curl -H 'Origin: https://b.example' https://a.example:8443/x",
            "a.example https://a.example:8443/x",
        ),
        ("psql postgres://ann:pw@db/app", "db"),
        ("echo https://a.example", ""),
        ("curl http://localhost:3000", ""),
        ("ssh $HOST", ""),
    ];
    check(Posix, &rows, |found| [found.servers, found.urls].concat().join(" "));
}

#[test]
fn wrapups_own_subcommand_is_named() {
    let rows = [
        ("~/.cargo/bin/wrapup --json save --body a", "save"),
        ("cd a && wrapup.exe list | head", "list"),
        ("grep wrapup a", "-"),
    ];
    check(Posix, &rows, |found| found.wrapup.unwrap_or("-".into()));
}

#[test]
fn a_command_is_shown_on_one_line_without_its_long_texts() {
    let long = format!("gh pr create --body '{}' --draft", "word ".repeat(30));
    let rows = [
        ("# Build\ncargo build \\\n  --release # fast\n\nls\n", "cargo build --release; ls"),
        ("for f in a; do\n  ls $f\ndone", "for f in a; do ls $f; done"),
        ("cat > a <<'EOF'\nbody\nEOF\nls &&\n pwd", "cat > a <<'EOF'; ls && pwd"),
        (
            "git commit -m \"$(cat <<'EOF'\nFix a\n\nBody\nEOF\n)\" && git push",
            "git commit -m \"Fix a …\" && git push",
        ),
        ("git commit -m 'Fix a'", "git commit -m 'Fix a'"),
        (&long, "gh pr create --body \"…\" --draft"),
    ];
    check(Posix, &rows, |found| found.display);
}

fn subject_of(found: Analysis) -> String {
    match found.git_steps.last() {
        Some(crate::shell::GitStep::Commit { subject, .. }) => subject.clone().unwrap_or_default(),
        _ => String::new(),
    }
}
