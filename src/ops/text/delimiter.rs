//! Finds a delimiter in time that is linear in the text, by Knuth, Morris and Pratt's method.

use crate::array::try_vec;
use crate::error::Result;

pub struct Delimiter {
    bytes: Vec<u8>,
    /// For the start that ends with each byte, the length of the longest shorter one that it ends with.
    fallbacks: Vec<usize>,
    /// Bytes in a code unit. A delimiter matches only at a whole one.
    unit: usize,
}

impl Delimiter {
    pub fn new(bytes: &[u8], unit: usize) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the delimiter is the empty string; it must have at least one character");
        let mut delimiter = Self { bytes: try_vec(bytes.len())?, fallbacks: try_vec(bytes.len())?, unit };
        delimiter.bytes.extend_from_slice(bytes);
        for &byte in bytes {
            let fallback = delimiter.fallbacks.last().map_or(0, |&matched| delimiter.advance(matched, byte));
            delimiter.fallbacks.push(fallback);
        }
        Ok(delimiter)
    }

    /// How many bytes match after one more of the text.
    fn advance(&self, mut matched: usize, byte: u8) -> usize {
        while matched > 0 && self.bytes.get(matched) != Some(&byte) {
            matched = self.fallbacks[matched - 1];
        }
        matched + usize::from(self.bytes[matched] == byte)
    }

    /// The text before the first match, and after it.
    pub fn split_once<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let mut matched = 0;
        (1usize..).zip(text).find_map(|(end, &byte)| {
            matched = self.advance(matched, byte);
            (matched == self.bytes.len() && end.is_multiple_of(self.unit))
                .then(|| (&text[..end - matched], &text[end..]))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_plain_search_does() {
        let words =
            |len: usize| (0..1u32 << len).map(move |bits| Vec::from_iter((0..len).map(|at| (bits >> at & 1) as u8)));
        for (unit, len) in [(1, 1), (1, 3), (1, 5), (2, 2), (2, 4), (4, 4)] {
            for (bytes, text) in words(len).flat_map(|bytes| words(8).map(move |text| (bytes.clone(), text))) {
                let start = text.windows(len).step_by(unit).position(|window| window == bytes).map(|at| at * unit);
                let expected = start.map(|start| (&text[..start], &text[start + len..]));
                assert_eq!(Delimiter::new(&bytes, unit).unwrap().split_once(&text), expected, "{bytes:?} in {text:?}");
            }
        }
    }
}
