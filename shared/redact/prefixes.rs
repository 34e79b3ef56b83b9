//! Keys that announce themselves. To add one, add a row: a test runs every sample.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::Found;
use super::values::{has_digit, is_placeholder, looks_generated};
use super::words::{begins_word, is_token, run};

pub(super) struct Prefix {
    pub kind: &'static str,
    /// Separated by spaces. One that ends in `/` or begins with `:` stays in the text.
    starts: &'static str,
    /// The fewest characters after it.
    min: usize,
    /// `«…»` is what goes, `FAKE` is a long made-up value, and `~` hides it from secret scanners.
    #[cfg_attr(not(test), expect(dead_code, reason = "the sample belongs beside its row"))]
    pub sample: &'static str,
}

const fn row(kind: &'static str, starts: &'static str, min: usize, sample: &'static str) -> Prefix {
    Prefix { kind, starts, min, sample }
}

#[rustfmt::skip]
pub(super) const PREFIXES: &[Prefix] = &[
    row("Anthropic key", "sk-ant-", 16, "«sk-~ant-api03-FAKE»"),
    row("OpenAI key", "sk-proj- sk-svcacct- sk-admin- sk-or-", 20, "«sk-~proj-FAKE»"),
    row("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 16, "«sk_~live_FAKE»"),
    row("API key", "sk- sk_ xai- gsk_ pplx- r8_ tvly- nvapi- lsv2_ pcsk_ xkeysib- NRAK-", 20, "«sk-~FAKE»"),
    row("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 20, "«ghp~_FAKE»"),
    row("GitLab token", "glpat- glrt- gldt- glptt-", 20, "«glpat~-FAKE»"),
    row("AWS access key", "AKIA ASIA", 16, "«AKIA~FAKEXFAKEXFAKEX0»"),
    row("Google key", "AIza GOCSPX-", 24, "«AIza~FAKE»"),
    row("Google OAuth token", "ya29.", 24, "«ya29~.FAKE»."),
    row("Slack token", "xoxb- xoxp- xoxa- xoxs- xoxr- xoxc- xoxe- xapp-", 10, "«xoxb~-0000000000-FAKE»"),
    row("SendGrid key", "SG.", 24, "«SG~.FAKE.FAKE»"),
    row("Vault token", "hvs. hvb. dp.st. dp.pt.", 24, "«hvs~.FAKE»"),
    row("package registry token", "npm_ pypi- rubygems_ dckr_pat_", 24, "«npm~_FAKE»"),
    row("Hugging Face token", "hf_", 30, "«hf~_FAKE»"),
    row("service token", "dop_v1_ doo_v1_ shpat_ shpss_ shpca_ lin_api_ ntn_ sbp_ sb_secret_ glsa_ sntrys_ sntryu_ tskey- ATATT PMAK- nfp_ figd_ pul- dapi sq0atp- sq0csp- pscale_ pat-na1- pat-eu1-", 20, "«dop~_v1_FAKE»"),
    row("age key", "AGE-SECRET-KEY-1", 40, "«AGE-SECRET~-KEY-1~FAKE»"),
    row("JWT", "eyJ", 16, "«eyJ~FAKE.eyJ~FAKE.FAKE»."),
    row("Telegram bot token", ":AA", 30, "bot000000000:«AA~FAKE»/getMe"),
    row("webhook URL", "slack.com/services/ slack.com/workflows/ slack.com/triggers/ /api/webhooks/ /webhookb2/ /hooks/catch/", 12, "https://hooks.slack~.com/services/«T00/B00/FAKE»"),
];

/// Built only for a text that has a long run of the characters that keys are made of.
static MATCHER: LazyLock<(AhoCorasick, Vec<&Prefix>)> = LazyLock::new(|| {
    let each = PREFIXES.iter().flat_map(|row| row.starts.split(' ').map(move |start| (start, row)));
    let (starts, rows): (Vec<_>, Vec<_>) = each.unzip();
    let mut builder = AhoCorasick::builder();
    // A DFA would take a hook longer to build than to run.
    builder.kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false);
    (builder.match_kind(MatchKind::LeftmostLongest).build(starts).expect("few and short"), rows)
});

/// The keys that begin within `range`.
pub(super) fn find(text: &str, range: Range<usize>, secrets: &mut Vec<Found>) {
    let (matcher, rows) = &*MATCHER;
    let mut taken = 0;
    for hit in matcher.find_iter(aho_corasick::Input::new(text).range(range)) {
        let row = rows[hit.pattern()];
        if let Some(span) = (hit.start() >= taken).then(|| row.read(text, hit.range())).flatten() {
            taken = span.end;
            secrets.push(Found { span, kind: row.kind });
        }
    }
}

impl Prefix {
    fn read(&self, text: &str, cue: Range<usize>) -> Option<Range<usize>> {
        let prefix = &text[cue.clone()];
        let (start, more) = match prefix {
            _ if prefix.ends_with('/') => (cue.end, "/@"),
            ":AA" => (cue.start + 1, ""),
            _ if !begins_word(text, cue.start) => return None,
            "eyJ" => (cue.start, ".+/="),
            _ => (cue.start, if prefix.ends_with('.') { "." } else { "" }),
        };
        let body_of = |limit| {
            let end =
                run(text, cue.end, limit, |byte| is_token(byte) || more.contains(byte as char));
            text[cue.end..end].trim_end_matches('.')
        };
        let body = body_of(1024);
        let is_made_by_machine = |part: &str| {
            looks_generated(part, 10)
                || part.len() >= 14 && (has_digit(part) || !more.contains('.'))
                || part.len() >= 10 && part.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_key = body.len() >= self.min
            && (body.split(['_', '-', '.', '/']).any(is_made_by_machine)
                || looks_generated(body, 20) && !body.contains("-20"))
            && (!is_placeholder(body) || looks_generated(body, 0))
            && (prefix != "eyJ" || body.contains(".ey"));
        is_key.then(|| start..cue.end + body_of(usize::MAX).len())
    }
}
