//! The built-in kinds of secret, and the one pass that finds them.
//!
//! Every kind has a sample and a near miss in `tests.rs`, and a test holds the two lists together.

use super::scan::{LOOK, Span, before, byte, is_base64, is_token, rest, run, run_back, starts};
use super::values::{has_digit, is_placeholder, looks_random};
use super::{Found, assigned, blocks, command, http};

pub struct Kind {
    pub name: &'static str,
    /// Literals of which one must be there. One that begins with a letter must begin a word.
    cues: &'static [&'static str],
    shape: Shape,
}

enum Shape {
    /// The cue, then at least so many letters, digits, `_` or `-`.
    Token(usize),
    /// The same, for a cue that also begins ordinary names: the rest must look random.
    Random(usize),
    /// The cue is a URL's start, and stays; the path after it is the secret.
    Path,
    /// A reader that is given the cue's span.
    Read(fn(&[u8], Span) -> Option<Span>),
    /// The same, with the cue in any letter case.
    AnyCase(fn(&[u8], Span) -> Option<Span>),
}
use Shape::{AnyCase, Path, Random, Read, Token};

const fn kind(name: &'static str, cues: &'static [&'static str], shape: Shape) -> Kind {
    Kind { name, cues, shape }
}

const FLAG: &[&str] = &[" -", "\t-", "\n-"];

#[rustfmt::skip]
pub const KINDS: &[Kind] = &[
    kind("private span", &[blocks::OPEN], AnyCase(blocks::private_span)),
    kind("private key", &[blocks::BEGIN], Read(blocks::private_key)),
    kind("Anthropic key", &["sk-ant-"], Token(16)),
    kind("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-"], Token(20)),
    kind("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], Token(16)),
    kind("API key", &["sk-", "sk_", "xai-", "gsk_", "pplx-", "r8_", "tvly-", "nvapi-"], Random(20)),
    kind("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Token(20)),
    kind("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-"], Token(20)),
    kind("AWS access key", &["AKIA", "ASIA"], Read(aws_key)),
    kind("Google key", &["AIza", "GOCSPX-"], Token(24)),
    kind("Google OAuth token", &["ya29."], Read(dotted)),
    kind("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxc-", "xoxe-", "xapp-"], Random(10)),
    kind("SendGrid key", &["SG."], Read(dotted)),
    kind("Vault token", &["hvs.", "hvb."], Read(dotted)),
    kind("package registry token", &["npm_", "pypi-", "rubygems_", "dckr_pat_"], Random(24)),
    kind("Hugging Face token", &["hf_"], Read(hugging_face)),
    kind("service token", &["dop_v1_", "doo_v1_", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "sb_secret_", "glsa_", "sntrys_", "sntryu_", "tskey-", "ATATT", "PMAK-", "nfp_", "figd_", "pul-", "dapi"], Random(24)),
    kind("age key", &["AGE-SECRET-KEY-1"], Token(40)),
    kind("JWT", &["eyJ"], Read(jwt)),
    kind("Telegram bot token", &[":AA"], Read(telegram)),
    kind("webhook URL", &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/", "hooks.zapier.com/hooks/catch/"], Path),
    kind("URL credential", &["://"], Read(http::url_credential)),
    kind("Authorization header", &["authorization"], AnyCase(http::authorization)),
    kind("bearer token", &["bearer "], AnyCase(http::bearer)),
    kind("cookie", &["cookie:"], AnyCase(http::cookie)),
    kind("curl login", FLAG, Read(command::user_flag)),
    kind("secret flag", &["--"], Read(assigned::flag)),
    kind("password flag", FLAG, Read(command::password_flag)),
    kind("piped password", &["echo "], Read(command::piped)),
    kind("assigned secret", &["=", ":"], Read(assigned::assignment)),
    kind("stated secret", &["is "], Read(assigned::said)),
    kind("named secret", &["password ", "passphrase ", "requirepass ", "secret_access_key ", "_authToken "], AnyCase(assigned::spaced)),
    kind("quoted password", &["identified by ", "with password ", "encrypted password ", "login password ", "ConvertTo-SecureString "], AnyCase(assigned::quoted)),
    kind("XML secret", &["</"], Read(assigned::element)),
];

/// Each cue with its kind, in the order of [`KINDS`].
static CUES: [Option<(&str, &Kind)>; 128] = {
    let (mut all, mut count, mut kinds) = ([None; 128], 0, KINDS);
    while let [kind, later @ ..] = kinds {
        let mut cues = kind.cues;
        while let [cue, later @ ..] = cues {
            all[count] = Some((*cue, kind));
            (count, cues) = (count + 1, later);
        }
        kinds = later;
    }
    all
};

/// For each of 64 bits, the cues that share it. A cue under three bytes has one of the last to
/// itself, since it would let another's first letter pass alone.
static SHARING: [u128; 64] = {
    const SHARED_BITS: usize = 54;
    let (mut sharing, mut index, mut own_bit) = ([0; 64], 0, SHARED_BITS);
    while let Some((cue, _)) = CUES[index] {
        let is_short = cue.len() < 3;
        sharing[if is_short { own_bit } else { index % SHARED_BITS }] |= 1 << index;
        (index, own_bit) = (index + 1, own_bit + is_short as usize);
    }
    sharing
};

/// For each of a cue's first three bytes, the bits of the cues that it may belong to. Built at
/// compile time, so that a hook pays nothing to start.
static BY_BYTE: [[u64; 256]; 3] = [bits_by_byte(0), bits_by_byte(1), bits_by_byte(2)];

const fn bits_by_byte(position: usize) -> [u64; 256] {
    let (mut table, mut index) = ([0; 256], 0);
    while let Some((cue, _)) = CUES[index] {
        let (mut bit, mut byte) = (0, 0);
        while SHARING[bit] >> index & 1 == 0 {
            bit += 1;
        }
        while byte < 256 {
            if position >= cue.len() || cue.as_bytes()[position].eq_ignore_ascii_case(&(byte as u8))
            {
                table[byte] |= 1 << bit;
            }
            byte += 1;
        }
        index += 1;
    }
    table
}

/// The secrets of the built-in kinds, in order.
pub fn find_all(text: &str) -> Vec<Found> {
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut at = 0;
    while let Some((cue, candidates)) = next_cue(bytes, at) {
        if let Some(found) = find_at(bytes, cue, candidates) {
            let span =
                text.floor_char_boundary(found.span.start)..text.ceil_char_boundary(found.span.end);
            at = span.end.max(cue + 1);
            secrets.push(Found { span, ..found });
        } else {
            at = cue + 1;
        }
    }
    secrets
}

/// The next place where a cue may begin, and the bits of those that it may be.
fn next_cue(text: &[u8], mut from: usize) -> Option<(usize, u64)> {
    let cues = |position: usize, byte: u8| BY_BYTE[position][usize::from(byte)];
    let of = |bytes: &[u8]| cues(0, bytes[0]) & cues(1, bytes[1]) & cues(2, bytes[2]);
    loop {
        // Nearly every byte fails this test, so it has a single branch.
        let Some(skipped) = rest(text, from).windows(3).position(|bytes| of(bytes) != 0) else {
            let at = text.len().checked_sub(2).filter(|at| *at >= from)?;
            return (!is_inside_word(text, at)).then(|| (at, of(&[text[at], text[at + 1], b'\n'])));
        };
        let at = from + skipped;
        if !is_inside_word(text, at) {
            return Some((at, of(&text[at..])));
        }
        from = at + 1;
    }
}

/// A string's `\n` and a URL's `%3D` end a word, though they end in a letter.
fn is_inside_word(text: &[u8], at: usize) -> bool {
    text[at].is_ascii_alphanumeric()
        && before(text, at).is_ascii_alphanumeric()
        && byte(text, at.wrapping_sub(2)) != b'\\'
        && byte(text, at.wrapping_sub(3)) != b'%'
}

fn find_at(text: &[u8], at: usize, mut bits: u64) -> Option<Found> {
    let mut candidates = 0_u128;
    while let Some(cues) = SHARING.get(bits.trailing_zeros() as usize) {
        (candidates, bits) = (candidates | cues, bits & (bits - 1));
    }
    while let Some((cue, kind)) = CUES.get(candidates.trailing_zeros() as usize)? {
        candidates &= candidates - 1;
        if let Some(span) = kind.read(text, at, cue) {
            return Some(Found { span, kind: kind.name });
        }
    }
    None
}

impl Kind {
    fn read(&self, text: &[u8], at: usize, cue: &str) -> Option<Span> {
        let here = &text[at..];
        let is_cued = starts(here, cue)
            && (matches!(self.shape, AnyCase(_)) || here.starts_with(cue.as_bytes()));
        if !is_cued {
            return None;
        }
        let body = at + cue.len();
        let end = match self.shape {
            Token(min) => {
                body_end(text, body, is_token, |body| body.len() >= min && !is_words(body))
            }
            Random(min) => {
                body_end(text, body, is_token, |body| body.len() >= min && is_generated(body))
            }
            Path => {
                let is_path = |byte| is_token(byte) || byte == b'/' || byte == b'@';
                return Some(
                    body..body_end(text, body, is_path, |path| {
                        path.len() >= 12 && has_digit(path)
                    })?,
                );
            }
            Read(read) | AnyCase(read) => {
                return read(text, at..body).filter(|span| !span.is_empty());
            }
        };
        Some(at..end?)
    }
}

fn body_end(
    text: &[u8],
    start: usize,
    allowed: fn(u8) -> bool,
    is_secret: impl Fn(&[u8]) -> bool,
) -> Option<usize> {
    let body = text.get(start..run(text, start, LOOK, allowed))?;
    let is_masked = || is_placeholder(body) && !looks_random(body, 0);
    (is_secret(body) && !is_masked()).then(|| run(text, start, usize::MAX, allowed))
}

fn parts(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    body.split(|byte| b"_-".contains(byte))
}

/// `your-key-goes-here`.
fn is_words(body: &[u8]) -> bool {
    parts(body).all(|part| part.len() < 14 && !has_digit(part))
}

/// Unlike `learn-pipeline-2024-01-15` or `config_registry`.
fn is_generated(body: &[u8]) -> bool {
    parts(body).any(|part| {
        looks_random(part, 10)
            || part.len() >= 24
            || part.len() >= 10 && part.iter().all(u8::is_ascii_digit)
    })
}

fn aws_key(text: &[u8], cue: Span) -> Option<Span> {
    let end = run(text, cue.end, 17, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    (end - cue.end == 16 && !is_placeholder(&text[cue.end..end])).then_some(cue.start..end)
}

fn hugging_face(text: &[u8], cue: Span) -> Option<Span> {
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric();
    Some(cue.start..body_end(text, cue.end, is_letter, |body| body.len() >= 30)?)
}

fn dotted(text: &[u8], cue: Span) -> Option<Span> {
    let end = body_end(
        text,
        cue.end,
        |byte| is_token(byte) || byte == b'.',
        |body| body.len() >= 24 && is_generated(body) && (has_digit(body) || looks_random(body, 0)),
    )?;
    Some(cue.start..run_back(text, end, LOOK, |byte| byte == b'.'))
}

/// A header, a payload and a signature. The header is short; the rest may be long or cut off.
fn jwt(text: &[u8], cue: Span) -> Option<Span> {
    let is_part = |byte| is_token(byte) || is_base64(byte);
    let mut end = run(text, cue.end, 4 * LOOK, is_token);
    if end - cue.end < 8 || !rest(text, end).starts_with(b".ey") {
        return None;
    }
    while byte(text, end) == b'.' && is_token(byte(text, end + 1)) {
        end = run(text, end + 1, usize::MAX, is_part);
    }
    Some(cue.start..end)
}

/// The part after the bot's number.
fn telegram(text: &[u8], cue: Span) -> Option<Span> {
    let digits = cue.start - run_back(text, cue.start, 12, |byte| byte.is_ascii_digit());
    Some(cue.start + 1..body_end(text, cue.end, is_token, |body| digits >= 8 && body.len() >= 30)?)
}
