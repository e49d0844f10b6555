//! Sub-arrays picked by index along an axis.

use super::copy::{copy, isolating, read_as, write_as};
use super::indices;
use super::nest::{Axis, Nest, Pieces};
use super::pool::{self, Shared};
use super::reader::{BLOCK, Reader};
use crate::array::{Array, Dims, Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::element::Unaligned;
use crate::kernels::scatter::position;
use crate::kernels::{Strided, Tile, moves};
use crate::simd;

/// Bytes that one unit of work moves, if there are that many.
const TILE_BYTES: usize = 32 << 10;
/// How many rows ahead the start of a row is asked for. The hardware cannot guess where it is.
const LONG_ROWS_AHEAD: usize = 4;
const SHORT_ROWS_AHEAD: usize = 32;

/// NumPy's `take`: `output` has the shape of `source`, with that of `indices` in place of `axis`.
///
/// A negative index counts from the end. All are checked before the first write.
pub fn gather(source: &View, axis: usize, indices: &View, output: &ViewMut) -> Result {
    let (before, after) = (&source.dims()[..axis], &source.dims()[axis + 1..]);
    assert!(output.dims().iter().eq(before.iter().chain(indices.dims()).chain(after)));
    ensure!(!source.dtype.is_string(), "an array of {} cannot be indexed", source.dtype);
    ensure!(!indices.dtype.is_string(), "the indices have dtype {}; they must be numeric", indices.dtype);

    if output.dtype != source.dtype {
        let mut gathered = Array::zeros(source.dtype, output.dims(), Order::C)?;
        gather(source, axis, indices, &gathered.view_mut())?;
        return copy(&gathered.view(), output);
    }
    let at_risk = |input: &View| overlap::may_overlap(input, output.as_input());
    if at_risk(source) || at_risk(indices) {
        return isolating(&[source, indices], at_risk, |inputs| gather(inputs[0], axis, inputs[1], output));
    }
    let mut dims = Dims::from_slice(source.dims());
    dims[axis] = indices.len();
    read_as(indices, &[indices.len()], |indices| {
        indices::check(indices, source.dims()[axis])?;
        write_as(output, &dims, |output| pick(source, axis, indices, output))
    })
}

/// The sub-arrays of `source` that the rows of `tuples` name, each by its place on the leading axes.
pub fn gather_tuples(source: &View, tuples: &View, output: &ViewMut) -> Result {
    let at_risk = |input: &View| overlap::may_overlap(input, output.as_input());
    if at_risk(source) {
        return isolating(&[source], at_risk, |inputs| gather_tuples(inputs[0], tuples, output));
    }
    indices::along_one_axis(source, tuples, |source, indices| gather(source, 0, indices, output))
}

/// Gathers by a vector of checked indices, into an output that overlaps neither input.
fn pick(source: &View, axis: usize, indices: &View, output: &ViewMut) -> Result {
    if output.is_empty() {
        return Ok(());
    }
    let (views, size) = ([output.as_input(), source], source.dtype.size());
    let picked = Axis::<2>::of(&views, axis);
    let others = (0..source.rank()).filter(|&other| other != axis).map(|other| Axis::of(&views, other));
    let mut outer = Nest::new(others, |axis| axis.spacing(TO));
    // Each index picks a row if the output has an axis inside the picked one, and otherwise one element.
    let has_rows = outer.axes().first().is_some_and(|inner| inner.spacing(TO) < picked.spacing(TO));
    let row = if has_rows { outer.take(0) } else { Axis::UNIT };
    let layers = outer.take(0);

    let row_pieces = Pieces::new(row.len, TILE_BYTES / size);
    let index_pieces = Pieces::new(picked.len, BLOCK.min(TILE_BYTES / size / row_pieces.len));
    let layer_pieces = Pieces::new(layers.len, TILE_BYTES / size / row_pieces.len / index_pieces.len);
    let tiles = outer.len() * layer_pieces.count * index_pieces.count * row_pieces.count;
    let nanos = output.len() / row.len + pool::memory_nanos(2 * size * output.len());

    // SAFETY: tiles have parts of the output to themselves.
    let starts = unsafe { Shared::new(views.map(View::data)) };
    pool::for_each(tiles, nanos, |tiles| {
        let mut reader = Reader::new(indices)?;
        for mut tile in tiles {
            let [(first_col, cols), index_piece, (first_layer, layer_count)] = [row_pieces, index_pieces, layer_pieces]
                .map(|pieces| {
                    let piece = pieces.get(tile % pieces.count);
                    tile /= pieces.count;
                    piece
                });
            let offsets = outer.offsets(tile);
            let [to, from] = [TO, FROM].map(|side| Strided {
                start: starts[side].wrapping_offset(offsets[side] + first_layer as isize * layers.strides[side]),
                row_stride: picked.strides[side],
                col_stride: row.strides[side],
            });
            let picks = Picks {
                from: from.from(0, first_col),
                to: to.from(index_piece.0, first_col),
                indices: reader.read(index_piece),
                source_rows: source.dims()[axis],
                layers: Axis { len: layer_count, ..layers },
            };
            // SAFETY: the indices are checked, and the tile lies within both arrays.
            unsafe { picks.copy_rows(cols, size) };
        }
        Ok(())
    })
}

/// The places of the output and the source among an [`Axis`]'s strides.
const TO: usize = 0;
const FROM: usize = 1;

/// In each layer, row `i` of `to` is to become row `indices[i]` of `from`.
struct Picks<'a> {
    from: Strided,
    to: Strided,
    indices: &'a [Unaligned<i64>],
    source_rows: usize,
    layers: Axis<2>,
}

impl Picks<'_> {
    /// # Safety
    /// Every row named must hold `cols` elements of `size` bytes, and the two sides must not overlap.
    unsafe fn copy_rows(&self, cols: usize, size: usize) {
        let is_contiguous = cols == 1 || [self.from, self.to].iter().all(|side| side.col_stride == size as isize);
        // SAFETY: as the caller promises.
        unsafe {
            match cols * size {
                _ if !is_contiguous => self.for_each::<LONG_ROWS_AHEAD>(|from, to| {
                    let (from, to) = (Strided { start: from, ..self.from }, Strided { start: to, ..self.to });
                    moves::copy(from, to, Tile::row(cols), size);
                }),
                // A row of a known, small size is a move or two, where any other is a call.
                1 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 1)),
                2 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 2)),
                4 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 4)),
                8 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 8)),
                12 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 12)),
                16 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 16)),
                32 => self.for_each::<SHORT_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, 32)),
                bytes => self.for_each::<LONG_ROWS_AHEAD>(|from, to| to.copy_from_nonoverlapping(from, bytes)),
            }
        }
    }

    #[inline(always)]
    fn for_each<const AHEAD: usize>(&self, copy_row: impl Fn(*mut u8, *mut u8)) {
        let Self { mut from, mut to, indices, source_rows, layers } = *self;
        let row_of = |index: &Unaligned<i64>| position(index.0, source_rows);
        for _ in 0..layers.len {
            for (row, index) in indices.iter().enumerate() {
                if let Some(coming) = indices.get(row + AHEAD) {
                    simd::prefetch(from.at(row_of(coming), 0));
                }
                copy_row(from.at(row_of(index), 0), to.at(row, 0));
            }
            from.start = from.start.wrapping_offset(layers.strides[FROM]);
            to.start = to.start.wrapping_offset(layers.strides[TO]);
        }
    }
}
