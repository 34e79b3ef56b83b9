//! Finds a byte in many bytes at once. The answer is a mask, whose lowest bit is the first byte.
//!
//! memchr pays for a call and a choice of instructions each time, which is most of the cost where
//! the byte comes every few words, as quotes and line ends do.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32};

const WINDOW: usize = 32;
pub const BLOCK: usize = 64;

/// With the instructions that every processor of the target has, so that it can be inlined.
#[inline(always)]
fn in_window(window: &[u8; WINDOW], byte: u8) -> u64 {
    dispatch!(Level::baseline(), simd => u8x32::simd_from(simd, *window).simd_eq(byte).to_bitmask())
}

/// The compiler inlines two comparisons of a window, but not one of a block.
#[inline(always)]
fn in_block(block: &[u8; BLOCK], byte: u8) -> u64 {
    let windows = block.as_chunks().0;
    in_window(&windows[0], byte) | in_window(&windows[1], byte) << WINDOW
}

/// The offset of each `byte`, in order.
#[inline]
pub fn positions(bytes: &[u8], byte: u8) -> impl Iterator<Item = usize> {
    offsets(bytes.len(), move |at| in_block_at(bytes, at, byte))
}

#[inline(always)]
fn offsets(length: usize, marks_at: impl Fn(usize) -> u64) -> impl Iterator<Item = usize> {
    let (mut next_block, mut marks) = (0, 0);
    std::iter::from_fn(move || {
        while marks == 0 {
            if next_block >= length {
                return None;
            }
            marks = marks_at(next_block);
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
    let Some(last) = bytes.len().checked_sub(BLOCK) else { return in_short(&bytes[at..], byte) };
    // Near the end it looks at the last whole block, which needs no branch.
    let start = at.min(last);
    let marks = bytes[start..].first_chunk().map_or(0, |block| in_block(block, byte));
    marks.unbounded_shr((at - start) as u32)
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
    }
}
