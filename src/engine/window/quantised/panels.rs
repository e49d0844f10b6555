//! Weights of one byte, packed for the integer kernel.
//!
//! Where the kernel multiplies shorts, both operands lose their offsets as they are widened. Where it multiplies bytes
//! they only move into its ranges, and the offsets are taken out of the sums:
//!
//! `Σ(x - a)(w - b) = Σxw - b·Σx - a·Σ(w - b)`

use super::{Rescaling, Weights};
use crate::array::{Block, DType, Dims, Primitive, Scalar, ScratchArray, View, try_vec};
use crate::engine::pool::{self, Shared};
use crate::engine::{fill, filled, map};
use crate::error::Result;
use crate::kernels::quantised::coding::shift;
use crate::kernels::quantised::product::{Columns, Packing, Products, WORD};
use crate::kernels::{Params, Rows};
use crate::simd::dot::{DOT_LANES, Factors};
use std::cell::Cell;
use std::ops::Range;

pub struct Panels {
    pub products: Products,
    pub list: Vec<Panel>,
    pub columns: Vec<Columns>,
    pub groups: usize,
    /// A group's input channels, rounded up to whole words.
    pub padded_inputs: usize,
    /// In words.
    pub depth: usize,
    /// What the images' codes lose as they are staged, and what then stands for zero.
    pub x_origin: i32,
    pub x_zero: i32,
    pub needs_totals: bool,
    words: Block,
}

pub struct Panel {
    pub group: usize,
    pub outputs: Range<usize>,
    /// Its part of [`Panels::columns`].
    pub columns: Range<usize>,
}

impl Panels {
    pub fn new(weights: &Weights, rescaling: &Rescaling) -> Result<Self> {
        let products = Products::new();
        match products.factors {
            Factors::Bytes => {
                let origin = if weights.codes.dtype == DType::U8 { 128 } else { 0 };
                let x_origin = if weights.x_dtype == DType::I8 { -128 } else { 0 };
                Self::pack::<i8, 4>(products, weights, rescaling, &[origin], x_origin)
            }
            Factors::Shorts => Self::pack::<i16, 2>(products, weights, rescaling, weights.offsets, weights.x_offset),
        }
    }

    /// `origins` are what the weights lose: one for all, or one for each output.
    fn pack<P: Primitive, const PER_WORD: usize>(
        products: Products,
        weights: &Weights,
        rescaling: &Rescaling,
        origins: &[i32],
        x_origin: i32,
    ) -> Result<Self> {
        let &[ref window @ .., inputs, outputs] = weights.codes.dims() else { panic!("weights have channels") };
        let (groups, padded_inputs) = (weights.groups, inputs.next_multiple_of(PER_WORD));
        let (group_outputs, rows) = (outputs / groups, window.iter().product::<usize>() * padded_inputs);
        let registers = groups * group_outputs.div_ceil(DOT_LANES);
        let mut panels = Self {
            products,
            list: try_vec(registers)?,
            columns: filled(Columns::default(), registers)?,
            groups,
            padded_inputs,
            depth: rows / PER_WORD,
            x_origin,
            x_zero: weights.x_offset - x_origin,
            needs_totals: false,
            words: Block::recycled(registers * DOT_LANES * rows / PER_WORD * WORD)?,
        };
        panels.cut(group_outputs);

        let mut sums = filled([0; DOT_LANES], registers)?;
        let are_factors = weights.codes.dtype == P::DTYPE && origins.iter().all(|&origin| origin == 0);
        let are_whole = inputs == padded_inputs && group_outputs.is_multiple_of(DOT_LANES);
        match weights.codes.reshape(&[inputs * window.iter().product::<usize>(), outputs]) {
            // SAFETY: no panel reaches past its group's outputs.
            Some(matrix) if are_factors && are_whole && matrix.strides()[1] == 1 => unsafe {
                panels.fill(&matrix, &mut sums)?
            },
            _ => {
                // A panel's last register may read past its outputs, into the next row.
                let mut room = ScratchArray::new(P::DTYPE, &[rows * outputs + DOT_LANES])?;
                let matrix =
                    room.view_mut().narrow(0, 0..rows * outputs).reshape(&[rows, outputs]).expect("it is dense");
                let dims: Dims = window.iter().copied().chain([padded_inputs, outputs]).collect();
                let padded = matrix.reshape(&dims).expect("it is dense");
                fill(Scalar::Signed(0), &padded.narrow(window.len(), inputs..padded_inputs))?;
                let unpadded = padded.narrow(window.len(), 0..inputs);
                map(&shift::<P>(), &Params::NONE, &[weights.codes, &View::of_slice(origins)], &[&unpadded])?;
                // SAFETY: the matrix has room after its last row.
                unsafe { panels.fill(matrix.as_input(), &mut sums) }?;
            }
        }

        for panel in &panels.list {
            for (register, first) in panel.columns.clone().zip(panel.outputs.clone().step_by(DOT_LANES)) {
                let columns = &mut panels.columns[register];
                for (lane, output) in (first..panel.outputs.end).take(DOT_LANES).enumerate() {
                    let offset = weights.offsets[output] - origins[output.min(origins.len() - 1)];
                    let centred_sum = sums[register][lane] - offset * rows as i32;
                    columns.constants[lane] = centred_sum.wrapping_mul(-panels.x_zero);
                    columns.offsets[lane] = offset;
                    columns.factors[lane] = finite(rescaling.factors[output]);
                    columns.addends[lane] = finite(rescaling.addends[output]);
                    panels.needs_totals |= offset != 0;
                }
            }
        }
        Ok(panels)
    }

    /// Packs a matrix of factors, and sums its columns into a register for each of [`Self::columns`].
    ///
    /// # Safety
    /// The matrix must have the panels' depth, and contiguous rows that can be read in whole registers.
    unsafe fn fill(&self, matrix: &View, sums: &mut [[i32; DOT_LANES]]) -> Result {
        let size = matrix.dtype.size();
        // SAFETY: each panel has its words and its sums to itself.
        let sums = unsafe { Shared::new(Cell::from_mut(sums).as_slice_of_cells()) };
        pool::for_each(self.list.len(), pool::memory_nanos(6 * self.words.len()), |share| {
            for panel in &self.list[share] {
                let first = matrix.data().wrapping_add(panel.outputs.start * size);
                let packing = Packing {
                    matrix: Rows::new(first, matrix.strides()[0] * size as isize),
                    depth: self.depth,
                    panel: self.start_of(panel),
                    sums: &sums[panel.columns.clone()],
                };
                // SAFETY: as the caller promises, and the block was sized for all the panels.
                unsafe { (self.products.pack)(&packing) };
            }
            Ok(())
        })
    }

    /// Lists the panels: in each group, wide ones while they can be filled, and then narrow ones.
    fn cut(&mut self, group_outputs: usize) {
        let mut register = 0;
        for group in 0..self.groups {
            let (mut first, end) = (group * group_outputs, (group + 1) * group_outputs);
            while first < end {
                let wide = self.products.panel_cols;
                let cols = if end - first + DOT_LANES > wide { wide } else { DOT_LANES };
                let columns = register..register + cols / DOT_LANES;
                register = columns.end;
                self.list.push(Panel { group, outputs: first..end.min(first + cols), columns });
                first += cols;
            }
        }
    }

    pub fn start_of(&self, panel: &Panel) -> *mut u8 {
        self.words.start().wrapping_add(panel.columns.start * DOT_LANES * self.depth * WORD)
    }
}

/// An infinite factor would turn a sum of zero into NaN.
fn finite(number: f64) -> f32 {
    (number as f32).clamp(f32::MIN, f32::MAX)
}
