//! String arrays: for n strings, n + 1 byte offsets as `i64`, and then the bytes.

use super::{Buffer, View, try_vec};
use crate::error::Result;
use std::ops::Range;
use std::{ptr, slice};

const WORD: usize = size_of::<i64>();

/// A checked copy of a string array.
pub struct Strings {
    bytes: Vec<u8>,
    /// Each string's place in `bytes`, in c order.
    ranges: Vec<Range<usize>>,
}

impl Strings {
    pub fn read(view: &View) -> Result<Self> {
        assert!(view.dtype.is_string());
        if view.is_empty() {
            return Ok(Self { bytes: Vec::new(), ranges: Vec::new() });
        }
        ensure!(view.is_dense(), "a string array has strides {:?}; it must be contiguous", view.strides());
        let (count, capacity, unit) = (view.len(), view.capacity().min(isize::MAX as usize), view.dtype.size() as i64);
        let header = (count + 1) * WORD;
        ensure!(
            header <= capacity,
            "the offsets of {count} strings need {header} bytes, but the buffer holds {capacity}"
        );
        // SAFETY: used for indices up to `count`, which the header covers.
        let offset = |index: usize| unsafe { view.data().cast::<i64>().add(index).read_unaligned() };

        let (mut ranges, limit) = (try_vec(count)?, capacity - header);
        for index in (0..count).map(|position| view.offset_of(position) as usize) {
            let (start, end) = (offset(index), offset(index + 1));
            ensure!(
                0 <= start && start <= end && (end - start) % unit == 0,
                "string {index} has offsets {start} and {end}; they must ascend from 0 by whole code units"
            );
            ensure!(
                end as usize <= limit,
                "string {index} ends at byte {end}, but the buffer holds {limit} bytes of text"
            );
            ranges.push(start as usize..end as usize);
        }
        let total = offset(count) as usize;
        let mut bytes = try_vec(total)?;
        // SAFETY: the last offset is within a known capacity; otherwise the view's maker vouches for the strings.
        bytes.extend_from_slice(unsafe { slice::from_raw_parts(view.data().add(header), total) });
        Ok(Self { bytes, ranges })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.ranges.iter().map(|range| &self.bytes[range.clone()])
    }
}

/// Stores a vector of strings in `buffer`, which grows as needed.
pub fn write(buffer: &Buffer, strings: &[&[u8]]) -> Result {
    let total = (strings.len() + 1) * WORD + strings.iter().map(|string| string.len()).sum::<usize>();
    let mut encoded = try_vec(total)?;
    let ends = strings.iter().scan(0, |end, string| {
        *end += string.len() as i64;
        Some(*end)
    });
    encoded.extend([0].into_iter().chain(ends).flat_map(i64::to_ne_bytes));
    strings.iter().for_each(|string| encoded.extend_from_slice(string));

    buffer.reserve(total)?;
    let memory = buffer.pin();
    ensure!(memory.bounds().end >= total as isize, "the buffer was closed during the call");
    // SAFETY: the pinned memory holds `total` bytes from its address.
    unsafe { ptr::copy_nonoverlapping(encoded.as_ptr(), memory.address(), total) };
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::{ArrayType, DType, Layout, Order};

    #[test]
    fn a_view_that_has_moved_off_the_offsets_is_refused() {
        let buffer = Buffer::unallocated(DType::Utf8, 0).unwrap();
        write(&buffer, &[b"ab", b"c"]).unwrap();
        let (memory, layout) = (buffer.pin(), Layout::dense(&[1000], Order::C).unwrap());
        let claimed = View::of_buffer(&memory, ArrayType { dtype: DType::Utf8, layout }).unwrap();
        assert!(Strings::read(&claimed.narrow(0, 0..2)).unwrap().iter().eq([&b"ab"[..], b"c"]));
        let refusal = Strings::read(&claimed.narrow(0, 998..1000)).err().unwrap();
        assert!(refusal.to_string().contains("the buffer holds 0"));
    }
}
