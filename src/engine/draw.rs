//! Loops whose results depend on an element's position, as random draws do. Operands are vectors, of any
//! stride and dtype.

use super::copy::{copy, isolating};
use super::map::outgrows_cache;
use super::nest::Pieces;
use super::pool;
use super::port::{Blocks, Port, Stage};
use crate::array::{Primitive, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::random::Uniforms;
use crate::kernels::{Kernel, LANES, MAX_INPUTS, MAX_OUTPUTS, Params, Rows, Strided, Tile};
use crate::simd;

/// Elements in a piece, so that its draws are still in the first-level cache when the kernel reads them.
const PIECE: usize = 1024;
const MAX_OPERANDS: usize = MAX_INPUTS + MAX_OUTPUTS;

/// Applies `kernel` to a draw from each of `uniforms`, followed by the inputs, which may be of one element.
pub fn draw(kernel: &Kernel, params: &Params, uniforms: &[Uniforms], inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    let (len, sources) = (outputs[0].len(), uniforms.len() + inputs.len());
    assert!(sources == usize::from(kernel.inputs) && outputs.len() == usize::from(kernel.outputs));
    assert!(uniforms.iter().all(|uniforms| uniforms.dtype() == kernel.input));
    assert!(inputs.iter().all(|input| input.has_dims(&[len]) || input.has_dims(&[1])));
    assert!(outputs.iter().all(|output| output.has_dims(&[len])));
    if len == 0 {
        return Ok(());
    }
    let at_risk = |input: &View| outputs.iter().any(|output| overlap::may_overlap_in_part(input, output.as_input()));
    if inputs.iter().any(|input| at_risk(input)) {
        return isolating(inputs, at_risk, |inputs| draw(kernel, params, uniforms, inputs, outputs));
    }

    let bytes = len * outputs[0].dtype.size();
    let streams =
        outgrows_cache(bytes, std::iter::empty()) && inputs.iter().all(|input| input.data() != outputs[0].data());
    let pieces = Pieces::new(len, PIECE);
    let nanos = (len / 64).saturating_mul((uniforms.len() + kernel.cost as usize) * kernel.input.size());
    pool::for_each(pieces.count, nanos.max(pool::memory_nanos(bytes)), |range| {
        let blocks = Blocks::new(1 + sources + outputs.len(), PIECE * size_of::<f64>(), 0)?;
        let mut stages: [_; MAX_OPERANDS] = std::array::from_fn(|operand| Stage::new(&blocks, operand));
        let mut rows = [Rows::NONE; MAX_OPERANDS];
        let port = |output: &ViewMut| Port::output(kernel.output, output.dtype).streaming(streams);
        for (first, len) in range.map(|index| pieces.get(index)) {
            let tile = Tile::row(len);
            // SAFETY: the piece lies within every operand and fits a block, each thread has pieces of its own,
            // and an input that overlaps an output coincides with it.
            unsafe {
                for (operand, uniforms) in uniforms.iter().enumerate() {
                    rows[operand] = Rows::new(blocks.get(1 + operand), 0);
                    uniforms.write(first, len, rows[operand].start);
                }
                for (operand, input) in (uniforms.len()..).zip(inputs) {
                    let (port, stage) = (Port::input(input.dtype, kernel.input), &mut stages[operand]);
                    rows[operand] = match place(input, first) {
                        place if place.col_stride == 0 => port.load_repeated(place, 1, stage),
                        place => port.load(place, tile, stage),
                    };
                }
                for (operand, output) in (sources..).zip(outputs) {
                    rows[operand] = port(output).target(place(output.as_input(), first), tile, &stages[operand]);
                }
                kernel.run(&rows[..sources], &rows[sources..][..outputs.len()], tile, params);
                for (operand, output) in (sources..).zip(outputs) {
                    port(output).store(rows[operand], place(output.as_input(), first), tile, &stages[operand]);
                }
            }
        }
        if streams {
            simd::finish_streaming();
        }
        Ok(())
    })
}

/// Where a vector's elements lie, from `first` onwards.
fn place(vector: &View, first: usize) -> Strided {
    let col_stride = vector.strides()[0] * vector.dtype.size() as isize;
    Strided { start: vector.data(), row_stride: 0, col_stride }.from(0, first)
}

/// Fills `output` with what no formula can give. `compute` gets the position of a piece, and chunks that cover it
/// and hold the same piece of `input`, if there is one. It takes about `nanos` for each element.
pub fn tabulate<P: Primitive>(
    input: Option<&View>,
    output: &ViewMut,
    nanos: usize,
    compute: &(dyn Fn(usize, &mut [[P; LANES]]) + Sync),
) -> Result {
    let len = output.len();
    assert!(output.has_dims(&[len]) && input.is_none_or(|input| input.has_dims(&[len])));
    if len == 0 {
        return Ok(());
    }
    if let Some(input) = input.filter(|input| overlap::may_overlap_in_part(input, output.as_input())) {
        return isolating(&[input], |_| true, |inputs| tabulate(Some(inputs[0]), output, nanos, compute));
    }
    // Costly elements come in short pieces, so that there are enough to share.
    let pieces = Pieces::new(len, (PIECE / LANES * 64 / nanos.max(64)).max(1) * LANES);
    pool::for_each(pieces.count, len.saturating_mul(nanos), |mut range| {
        let mut chunks = [[P::ZERO; LANES]; PIECE / LANES];
        range.try_for_each(|index| {
            let (first, len) = pieces.get(index);
            if let Some(input) = input {
                copy(
                    &input.narrow(0, first..first + len),
                    &ViewMut::of_mut_slice(&mut chunks.as_flattened_mut()[..len]),
                )?;
            }
            compute(first, &mut chunks[..len.div_ceil(LANES)]);
            copy(&View::of_slice(&chunks.as_flattened()[..len]), &output.narrow(0, first..first + len))
        })
    })
}
