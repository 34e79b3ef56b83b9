//! Finds a byte in many bytes at once. The answer is a mask, whose lowest bit is the first byte.
//!
//! memchr pays for a call and a choice of instructions each time, which is most of the cost where
//! the byte comes every few words, as quotes and line ends do.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u8x64};

const WINDOW: usize = 32;
pub const BLOCK: usize = 64;

/// With the instructions that every processor of the target has, so that it can be inlined.
#[inline(always)]
fn in_window(window: &[u8; WINDOW], byte: u8) -> u64 {
    dispatch!(Level::baseline(), simd => u8x32::simd_from(simd, *window).simd_eq(byte).to_bitmask())
}

#[inline(always)]
fn in_block<S: Simd>(simd: S, block: &[u8; BLOCK], byte: u8) -> u64 {
    u8x64::simd_from(simd, *block).simd_eq(byte).to_bitmask()
}

/// The start of the first block, from `at` on, in which `byte` stands other than after a lone
/// `escape`; or where whole blocks end. It uses this processor's widest instructions.
#[inline(always)]
pub fn skip_escaped(bytes: &[u8], at: usize, byte: u8, escape: u8) -> usize {
    let blocks = |back: usize| {
        at.checked_sub(back).and_then(|from| bytes.get(from..)).unwrap_or_default().as_chunks().0
    };
    dispatch!(Level::new(), simd => {
        let mut offset = at;
        for ((here, one_back), two_back) in blocks(0).iter().zip(blocks(1)).zip(blocks(2)) {
            let is_plain = !u8x64::simd_from(simd, *one_back).simd_eq(escape)
                | u8x64::simd_from(simd, *two_back).simd_eq(escape);
            if (u8x64::simd_from(simd, *here).simd_eq(byte) & is_plain).any_true() {
                break;
            }
            offset += BLOCK;
        }
        offset
    })
}

/// The offset of each `byte`, in order.
#[inline]
pub fn positions(bytes: &[u8], byte: u8) -> impl Iterator<Item = usize> {
    let (mut next_block, mut marks) = (0, 0);
    std::iter::from_fn(move || {
        while marks == 0 {
            if next_block >= bytes.len() {
                return None;
            }
            marks = in_block_at(bytes, next_block, byte);
            next_block += BLOCK;
        }
        let at = next_block - BLOCK + marks.trailing_zeros() as usize;
        marks &= marks - 1;
        Some(at)
    })
}

/// The marks of the block that starts at `at`, or of as much of it as there is.
#[inline(always)]
pub fn in_block_at(bytes: &[u8], at: usize, byte: u8) -> u64 {
    let rest = &bytes[at..];
    match rest.first_chunk() {
        Some(block) => dispatch!(Level::baseline(), simd => in_block(simd, block, byte)),
        None => in_short(rest, byte),
    }
}

/// Two pieces that overlap cover any length without a loop.
#[inline(never)]
fn in_short(bytes: &[u8], byte: u8) -> u64 {
    if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return in_window(first, byte) | in_window(last, byte) << (bytes.len() - WINDOW);
    }
    if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return in_sixteen(first, byte) | in_sixteen(last, byte) << (bytes.len() - 16);
    }
    if let Some((first, last)) = bytes.first_chunk::<8>().zip(bytes.last_chunk::<8>()) {
        return in_halves(first, last, bytes.len(), byte);
    }
    if let Some((first, last)) = bytes.first_chunk::<4>().zip(bytes.last_chunk::<4>()) {
        return in_halves(first, last, bytes.len(), byte);
    }
    bytes.iter().rfold(0, |marks, each| marks << 1 | u64::from(*each == byte))
}

#[inline(always)]
fn in_halves<const N: usize>(first: &[u8; N], last: &[u8; N], length: usize, byte: u8) -> u64 {
    let mut both = [!byte; 16];
    both[..N].copy_from_slice(first);
    both[8..8 + N].copy_from_slice(last);
    let marks = in_sixteen(&both, byte);
    marks & 0xFF | marks >> 8 << (length - N)
}

#[inline(always)]
fn in_sixteen(bytes: &[u8; 16], byte: u8) -> u64 {
    dispatch!(Level::baseline(), simd => u8x16::simd_from(simd, *bytes).simd_eq(byte).to_bitmask())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn each_place_of_a_byte_is_found(bytes in prop::collection::vec(0..40_u8, 0..300)) {
            let places: Vec<_> = memchr::memchr_iter(0, &bytes).collect();
            prop_assert_eq!(positions(&bytes, 0).collect::<Vec<_>>(), places);
        }

        #[test]
        fn only_blocks_in_which_the_byte_is_escaped_are_skipped(
            parts in prop::collection::vec(0..100_usize, 0..300),
            at in 2..80_usize,
        ) {
            let part = |kind: usize| match kind {
                0 => "q",
                1 => "eeq",
                2..30 => "eq.",
                _ => ".",
            };
            let bytes = parts.into_iter().map(part).collect::<String>().into_bytes();
            let stops = |at: usize| bytes[at] == b'q' && (bytes[at - 1] != b'e' || bytes[at - 2] == b'e');
            let is_last = |start: &usize| start + BLOCK > bytes.len() || (*start..start + BLOCK).any(stops);
            let expected = (at..).step_by(BLOCK).find(is_last);
            prop_assert_eq!(Some(skip_escaped(&bytes, at, b'q', b'e')), expected);
        }
    }
}
