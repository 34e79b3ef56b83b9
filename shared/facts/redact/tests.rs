use super::*;

fn redactor(patterns: &[&str]) -> Redactor {
    let patterns = patterns.iter().map(ToString::to_string).collect();
    Redactor::new(&config::Redact { enabled: true, patterns })
}

#[test]
fn every_secret_of_a_text_goes() {
    let text = "DB_PASSWORD=hunter2 then <private>a\nb</private> and ACME-123";
    let clean = "DB_PASSWORD=[REDACTED] then [REDACTED] and [REDACTED]";
    assert_eq!(redactor(&[r"ACME-\d+"]).redact(text), clean);
}
