//! Scheduling, against stand-ins for the schedulers' programs. Nothing real is registered.

use std::path::PathBuf;

use super::script;
use crate::support::{CommandOutput, Sandbox, files_under, read};

const AWKWARD: &str = "it's 100% \"mine\" & $HOME";

/// Each stand-in notes its call, and keeps in `~/on` whether the job is registered.
pub fn with_schedulers(names: &[&str]) -> Sandbox {
    let home = Sandbox::new();
    let switch = r#"echo "${0##*/} $*" >> ~/calls
case "$*" in
  *disable*|bootout*|/Delete*) : > ~/on;;
  *enable*|bootstrap*|/Create*) echo on > ~/on;;
  *is-active*|print*|/Query*) test -s ~/on;;
esac"#;
    let crontab = r#"if [ "$1" = - ]; then cat > ~/table
elif [ -e ~/table ]; then cat ~/table
else echo "no crontab for dev" >&2; exit 1; fi"#;
    for name in names {
        script(home.home.join("bin").join(name), if *name == "crontab" { crontab } else { switch });
    }
    script(home.home.join("bin/id"), "echo 501");
    home
}

fn schedule(home: &Sandbox, action: &str, scheduler: &str) -> CommandOutput {
    home.wrapup(&["schedule", action, "--scheduler", scheduler, "--json"])
}

fn unit(home: &Sandbox, kind: &str) -> PathBuf {
    home.home.join(format!(".config/systemd/user/wrapup-sweep.{kind}"))
}

#[test]
fn each_scheduler_installs_once_reports_and_removes() {
    for (scheduler, program) in [
        ("systemd", "systemctl"),
        ("cron", "crontab"),
        ("launchd", "launchctl"),
        ("schtasks", "schtasks"),
    ] {
        let home = with_schedulers(&[program]);
        home.set_var("USERNAME", "ana");
        let state = || schedule(&home, "status", scheduler).json()["state"].clone();
        let steps =
            |action| schedule(&home, action, scheduler).json()["steps"].as_array().unwrap().len();

        let preview =
            home.wrapup(&["schedule", "install", "--dry-run", "--scheduler", scheduler]).ok();
        assert!(preview.contains("--max") && preview.contains("WRAPUP_HOME"), "{preview}");
        assert_eq!(state(), "absent");
        assert!(steps("install") > 0);
        assert_eq!((state(), steps("install")), ("active".into(), 0), "{scheduler}");
        assert!(steps("remove") > 0);
        assert_eq!((state(), steps("remove")), ("absent".into(), 0), "{scheduler}");
        let left = files_under(&home.home);
        assert!(!left.iter().any(|path| path.to_string_lossy().contains("sweep")), "{left:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn cron_stands_in_for_a_missing_user_manager_and_keeps_other_jobs() {
    let home = with_schedulers(&["crontab"]);
    script(home.home.join("bin/systemctl"), "echo 'Failed to connect to bus' >&2; exit 1");
    let mine = "MAILTO=\"\"\n\n# backup\n0 3 * * * backup --wrapup sweep\n";
    let table = home.write(home.home.join("table"), mine);
    home.set_var("WRAPUP_HOME", home.home.join(AWKWARD));

    assert!(home.wrapup(&["schedule", "install"]).ok().contains("through cron"));

    let installed = read(&table);
    let line = installed.strip_prefix(mine).unwrap().lines().nth(1).unwrap();
    assert_eq!(line.matches('%').count(), line.matches("\\%").count());
    let command = line.strip_prefix("0 */4 * * * ").unwrap().replace("\\%", "%");
    CommandOutput::of(home.command("sh").env_remove("WRAPUP_HOME").args(["-c", &command]), "").ok();
    assert!(!home.wrapup(&["schedule", "status", "--json"]).json()["last_run"].is_null());
    home.wrapup(&["schedule", "remove"]).ok();
    assert_eq!(read(&table), mine);
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_replaced() {
    let home = Sandbox::new();
    script(
        home.home.join("bin/crontab"),
        "[ \"$1\" = - ] && : > ~/replaced; echo 'not allowed' >&2; exit 1",
    );
    assert!(schedule(&home, "install", "cron").fails(1).contains("not allowed"));
    assert!(!home.home.join("replaced").exists());
}

#[test]
fn with_no_scheduler_the_error_says_what_to_do() {
    assert!(schedule(&Sandbox::new(), "install", "cron").fails(1).contains("install cron"));
}

#[test]
fn a_timer_that_was_turned_off_is_noticed_and_mended() {
    let home = with_schedulers(&["systemctl"]);
    schedule(&home, "install", "systemd").ok();
    home.write(home.home.join("on"), "");
    assert_eq!(schedule(&home, "status", "systemd").json()["state"], "inactive");
    schedule(&home, "install", "systemd").ok();
    assert_eq!(schedule(&home, "status", "systemd").json()["state"], "active");
    assert!(read(&unit(&home, "timer")).contains("OnCalendar=*-*-* 00/4:00:00"));
}

#[test]
#[ignore = "needs /usr/bin/systemd-analyze"]
fn systemd_accepts_the_units() {
    for folder in ["plain", "my 100% $bin", AWKWARD] {
        let home = with_schedulers(&["systemctl"]);
        home.set_var("WRAPUP_HOME", home.home.join(AWKWARD));
        let program = home.write(home.home.join(folder).join("wrapup"), "");
        std::fs::copy(env!("CARGO_BIN_EXE_wrapup"), &program).unwrap();
        home.write(program.with_file_name("wrapup-stop"), "");
        CommandOutput::of(home.command(&program).args(["schedule", "install"]), "").ok();

        let mut verify = home.command("/usr/bin/systemd-analyze");
        verify.arg("verify").args([unit(&home, "service"), unit(&home, "timer")]);
        let verified = CommandOutput::of(&mut verify, "");
        assert_eq!((verified.code, verified.stderr.as_str()), (0, ""));
    }
}

#[test]
fn the_agent_and_the_task_are_written_as_their_systems_need() {
    let home = with_schedulers(&["launchctl", "schtasks"]);
    home.set_var("WRAPUP_HOME", home.home.join("a&b"));
    home.set_var("USERNAME", "ana");
    home.set_var("USERDOMAIN", "PC");
    schedule(&home, "install", "launchd").ok();
    schedule(&home, "install", "schtasks").ok();

    let agent = read(&home.home.join("Library/LaunchAgents/local.wrapup.sweep.plist"));
    assert!(
        agent.contains("a&amp;b") && agent.matches("<key>Minute</key>").count() == 6,
        "{agent}"
    );
    assert!(
        read(&home.home.join("calls"))
            .contains("bootout gui/501/local.wrapup.sweep\nlaunchctl bootstrap gui/501 /")
    );
    let task = std::fs::read(home.home.join("a&b/state/wrapup-sweep.xml")).unwrap();
    assert!(task.starts_with(b"\xFF\xFE<\0"));
    let (task, _) = wrapup::base::encoding::Encoding::decode(&task).unwrap();
    assert!(task.contains(r"<LogonTrigger><UserId>PC\ana<") && task.contains("a&amp;b"), "{task}");
}
