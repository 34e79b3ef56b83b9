//! Cuts a text into parts that fit a model's context. No character is left out.

/// Thirds of a token. Common tokenizers need fewer for words, and at worst one for each other byte.
fn cost(text: &str) -> usize {
    text.bytes().map(|byte| if byte.is_ascii_lowercase() || byte == b' ' { 1 } else { 3 }).sum()
}

/// A generous estimate of a text's tokens.
pub(crate) fn tokens(text: &str) -> usize {
    cost(text).div_ceil(3)
}

/// Parts of at most `limit` tokens, cut between lines where a line fits.
pub(crate) fn split(text: &str, limit: usize) -> Vec<String> {
    let (mut parts, mut part, mut used) = (Vec::new(), String::new(), 0);
    let mut add = |piece: &str| {
        if used + cost(piece) > limit * 3 && !part.is_empty() {
            parts.push(std::mem::take(&mut part));
            used = 0;
        }
        part += piece;
        used += cost(piece);
    };
    for line in text.split_inclusive('\n') {
        if tokens(line) <= limit {
            add(line);
        } else {
            line.split_inclusive(|_| true).for_each(&mut add);
        }
    }
    parts.extend((!part.is_empty()).then_some(part));
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_parts_fit_and_add_up_to_the_text(text in "[a-z 1\n日😀]{0,300}", limit in 4usize..40) {
            let parts = split(&text, limit);
            prop_assert!(parts.iter().all(|part| tokens(part) <= limit));
            prop_assert_eq!(parts.concat(), text);
        }
    }
}
