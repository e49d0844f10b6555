//! Whether arrays share memory.

use super::{Layout, View, ViewMut, try_vec};
use crate::error::Result;
use smallvec::SmallVec;
use std::ops::Range;

/// Whether the views have the same elements in the same order, as in an in-place call.
#[inline]
pub fn coincide(a: &View, b: &View) -> bool {
    let is_long = |&(len, _): &(usize, isize)| len != 1;
    a.data() == b.data() && a.dtype.size() == b.dtype.size() && a.axes().filter(is_long).eq(b.axes().filter(is_long))
}

/// False only if the views surely share no byte.
#[inline]
pub fn may_overlap(a: &View, b: &View) -> bool {
    let (a_bytes, b_bytes) = (addresses(a), addresses(b));
    let meet = a_bytes.start < b_bytes.end && b_bytes.start < a_bytes.end && !a.is_empty() && !b.is_empty();
    meet && !interleave(a, b)
}

/// Whether the views may share bytes, other than by coinciding.
#[inline]
pub fn may_overlap_in_part(a: &View, b: &View) -> bool {
    may_overlap(a, b) && !coincide(a, b)
}

/// The numbers of two outputs that `clash`, which only overlapping ones may do.
#[inline]
pub fn find_clash(outputs: &[ViewMut], clash: fn(&View, &View) -> bool) -> Option<[usize; 2]> {
    if outputs.len() < 2 {
        return None;
    }
    let view = |index: usize| outputs[index].as_input();
    let mut by_address: SmallVec<[usize; 8]> = (0..outputs.len()).collect();
    by_address.sort_unstable_by_key(|&index| (addresses(view(index)).start, index));
    for (place, &earlier) in by_address.iter().enumerate() {
        let end = addresses(view(earlier)).end;
        for &later in by_address[place + 1..].iter().take_while(|&&later| addresses(view(later)).start < end) {
            if clash(view(earlier), view(later)) {
                return Some([earlier.min(later), earlier.max(later)]);
            }
            // The twin will be compared with the rest.
            if coincide(view(earlier), view(later)) {
                break;
            }
        }
    }
    None
}

/// From the lowest byte of a view to beyond its highest.
#[inline]
pub fn addresses<Access>(view: &View<Access>) -> Range<usize> {
    let (extent, size) = (view.extent(), view.dtype.size() as isize);
    let address = |offset: isize| view.data().addr().wrapping_add_signed(offset * size);
    address(extent.start)..address(extent.end)
}

/// Recognises views that take turns through the same memory, such as column ranges of one matrix:
/// modulo some stride, each keeps to a band of its own.
fn interleave(a: &View, b: &View) -> bool {
    fn byte_strides(view: &View) -> impl Iterator<Item = (usize, usize)> {
        view.axes().map(|(len, stride)| (len, stride.unsigned_abs() * view.dtype.size()))
    }
    let band = |view: &View, period: usize| {
        let inner = byte_strides(view).filter(|(_, stride)| stride % period != 0);
        let width = view.dtype.size() + inner.map(|(len, stride)| (len - 1) * stride).sum::<usize>();
        (addresses(view).start % period, width)
    };
    byte_strides(a).chain(byte_strides(b)).filter(|&(_, period)| period > 0).any(|(_, period)| {
        let ((a_start, a_width), (b_start, b_width)) = (band(a, period), band(b, period));
        let gap = (b_start + period - a_start) % period;
        a_width <= gap && gap + b_width <= period
    })
}

/// Whether two elements of the layout have the same offset.
#[inline]
pub fn overlaps_itself(layout: &Layout) -> Result<bool> {
    if layout.is_dense() { Ok(false) } else { strided_overlaps_itself(layout) }
}

fn strided_overlaps_itself(layout: &Layout) -> Result<bool> {
    let mut axes: SmallVec<[(usize, usize); 6]> =
        layout.axes().filter(|&(len, _)| len > 1).map(|(len, stride)| (stride.unsigned_abs(), len)).collect();
    axes.sort_unstable();
    // An axis that steps over all the axes inside it cannot cause a collision.
    let reach = |axes: &[(usize, usize)]| axes.iter().map(|(stride, len)| stride * (len - 1)).sum::<usize>();
    while axes.split_last().is_some_and(|(&(stride, _), inner)| stride > reach(inner)) {
        axes.pop();
    }
    let count: usize = axes.iter().map(|&(_, len)| len).product();
    if count == 1 || count > reach(&axes) + 1 || axes[0].0 == 0 {
        return Ok(count > 1);
    }
    // No slicing or transposition gives such strides, so listing the offsets is fast enough.
    let mut offsets = try_vec(count)?;
    offsets.push(0);
    for (stride, len) in axes {
        (0..offsets.len() * (len - 1)).for_each(|earlier| offsets.push(offsets[earlier] + stride));
    }
    offsets.sort_unstable();
    Ok(offsets.windows(2).any(|pair| pair[0] == pair[1]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::Order;
    use std::collections::HashSet;

    #[test]
    fn self_overlap_is_exact() {
        for strides in (0..13 * 13 * 13).map(|n: isize| [n % 13 - 4, n / 13 % 13 - 4, n / 169]) {
            let layout = Layout::new(&[2, 3, 2], &strides, Order::C).unwrap();
            let distinct: HashSet<_> = (0..12).map(|position| layout.offset_of(position)).collect();
            assert_eq!(overlaps_itself(&layout).unwrap(), distinct.len() < 12, "{strides:?}");
        }
    }

    #[test]
    fn column_ranges_overlap_only_where_they_share_a_column() {
        let data = [0f32; 24];
        let matrix = View::of_slice(&data).reshape(&[4, 6]).unwrap();
        let ranges = || (0..6).flat_map(|start| (start + 1..=6).map(move |end| start..end));
        for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
            let shared = a.start < b.end && b.start < a.end;
            assert_eq!(may_overlap(&matrix.narrow(1, a.clone()), &matrix.narrow(1, b.clone())), shared, "{a:?} {b:?}");
        }
    }
}
