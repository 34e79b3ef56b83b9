//! `doctor` notices when a client writes what wrapup does not understand.

use super::*;

fn verdict(play: impl FnOnce(&mut Session)) -> String {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.row(json!({"type": "system", "version": "9.1.0"}));
    play(&mut session);
    session.row(json!({"type": "system", "version": "9.1.0"}));
    let report: Value = serde_json::from_str(&home.wrapup(&["doctor", "--json"]).stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    let finding = findings.iter().find(|finding| finding["check"] == "transcript").unwrap();
    format!("{}: {}", finding["status"].as_str().unwrap(), finding["message"].as_str().unwrap())
}

#[test]
fn a_request_change_or_reply_of_a_new_kind_is_named_with_the_version() {
    let verdicts = [
        verdict(|session| {
            session.row(json!({"type": "human-turn", "content": "Fix it"}));
            session.claude_edits("a.rs");
        }),
        verdict(|session| {
            session.user_says("Fix it");
            session.claude_uses("Read", json!({}), "", true);
            session.claude_uses("ApplyDiff", json!({}), "", true);
        }),
        verdict(|session| {
            session.user_says("Fix it");
            session.row(json!({"type": "model-turn"}));
        }),
        verdict(|session| {
            session.row(json!({"type": "bookmark"}));
            session.work("Fix it", "a.rs", "Fixed.");
            session.claude_uses("Ponder", json!({}), "", true);
        }),
    ];
    assert_eq!(
        verdicts.map(|it| it.replace("in the newest session of claude 9.1.0, ", "")),
        [
            "warning: the model worked but no request was understood; unknown rows: human-turn",
            "warning: the model used tools but no change was understood; unknown tools: ApplyDiff",
            "warning: nothing that the model said or did was understood; unknown rows: model-turn",
            "ok: what claude 9.1.0 writes is understood",
        ]
    );
}
