//! Reduction kernels: they fold a tile into one small state per output, and merge such states.
//!
//! The order of operations depends on the tile's size alone, never on the width of the CPU's vectors.

mod covariation;
mod extreme;
mod lanes;
mod log_sum_exp;
mod moments;
mod monoid;

use super::element::{Element, Unaligned};
use super::{Kernel, Rows, Tile};
use crate::array::{DType, Primitive};
use crate::simd::{self, Isa, Routine, Vector};
pub use covariation::covariation;
pub use extreme::{position_of_max, position_of_min};
use lanes::Columns;
pub use log_sum_exp::log_sum_exp;
pub use moments::moments;
pub(super) use moments::moments_of;
pub use monoid::{max, min, product, sum, sum_of_squares};
pub(super) use monoid::{max_of, sum_of};
use std::marker::PhantomData;
use std::slice;

/// Columns folded at a time.
const GROUP: usize = 16;

/// A state is a few numbers of one dtype, each in an array of its own, called a plane.
#[derive(Clone, Copy)]
pub struct Fold {
    pub input: DType,
    pub inputs: usize,
    /// Gives each row of a tile a state.
    pub along: unsafe fn(&Job),
    /// Gives each column of a tile a state.
    pub across: unsafe fn(&Job),
    /// Takes the planes of two states, and gives those of their union.
    pub merge: Kernel,
    /// Whether the states depend on where in the reduction each element stands.
    pub positional: bool,
    /// Whether each element is read about once, so that a tile need not stay in the first-level cache.
    pub single_pass: bool,
    /// Whether folding the results of parts gives that of the whole.
    pub regroups: bool,
}

impl Fold {
    fn of<F: Folding<PLANES>, const PLANES: usize>(merge: Kernel) -> Self {
        debug_assert_eq!((merge.input, merge.outputs.into()), (F::State::DTYPE, PLANES));
        let (along, across) = (simd::compile::<Along<F, PLANES>, Job>(), simd::compile::<Across<F, PLANES>, Job>());
        Self {
            input: F::In::STORED,
            inputs: 1,
            along,
            across,
            merge,
            positional: F::POSITIONAL,
            single_pass: F::SINGLE_PASS,
            regroups: false,
        }
    }

    pub fn state(&self) -> DType {
        self.merge.output
    }

    pub fn planes(&self) -> usize {
        self.merge.outputs.into()
    }
}

/// `data` must be valid for a non-empty `tile` of the fold's input type. Each row of `states` is an
/// aligned plane with room for one number per output, and overlaps nothing else.
pub struct Job {
    pub data: Rows,
    /// The same, for a fold with more inputs.
    pub others: [Rows; 2],
    pub tile: Tile,
    pub states: Rows,
    pub positions: Positions,
}

/// Where the elements that one output folds from a tile stand in its whole reduction.
#[derive(Clone, Copy)]
pub struct Positions {
    pub first: i64,
    pub step: i64,
}

trait Folding<const PLANES: usize>: 'static {
    type In: Element;
    type State: Primitive;
    const POSITIONAL: bool = false;
    const SINGLE_PASS: bool = false;

    fn along<I: Isa>(row: &[Unaligned<Self::In>], positions: Positions) -> [Self::State; PLANES];
    fn across<I: Isa, const N: usize>(
        columns: Columns<Self::In, N>,
        positions: Positions,
    ) -> [[Self::State; N]; PLANES];
}

struct Along<F, const PLANES: usize>(PhantomData<F>);

impl<F: Folding<PLANES>, const PLANES: usize> Routine<Job> for Along<F, PLANES> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Job { data, tile, states, positions, .. }: &Job) {
        for row in 0..tile.rows {
            // SAFETY: the job covers this row, and a state for it in each plane.
            unsafe {
                let state = F::along::<I>(slice::from_raw_parts(data.row(row).cast(), tile.cols), positions);
                for (plane, number) in state.into_iter().enumerate() {
                    states.row(plane).cast::<F::State>().add(row).write(number);
                }
            }
        }
    }
}

struct Across<F, const PLANES: usize>(PhantomData<F>);

impl<F: Folding<PLANES>, const PLANES: usize> Across<F, PLANES> {
    #[inline(always)]
    unsafe fn in_groups<I: Isa, const N: usize>(&Job { data, tile, states, positions, .. }: &Job) {
        for group in 0..tile.cols.div_ceil(N) {
            // The last group reaches back over its neighbour, and writes the same states again.
            let first = (group * N).min(tile.cols - N);
            // SAFETY: the job covers these columns, and states for them in each plane.
            unsafe {
                let group_states = F::across::<I, N>(Columns::new(data, tile.rows, first), positions);
                for (plane, numbers) in group_states.iter().enumerate() {
                    states.row(plane).cast::<F::State>().add(first).cast::<[F::State; N]>().write(*numbers);
                }
            }
        }
    }
}

impl<F: Folding<PLANES>, const PLANES: usize> Routine<Job> for Across<F, PLANES> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // Memory delivers fastest when each row is read several cache lines at a time, if the registers allow.
        let goes_wide = match PLANES {
            1 => F::State::DTYPE == DType::F32,
            _ => F::In::STORED == DType::F32 && I::F32::LANES == GROUP,
        };
        // SAFETY: the tile is at least a group wide.
        unsafe {
            match job.tile.cols {
                cols if goes_wide && cols >= 16 * GROUP => Self::in_groups::<I, { 4 * GROUP }>(job),
                GROUP.. => Self::in_groups::<I, GROUP>(job),
                _ => Self::in_groups::<I, 1>(job),
            }
        }
    }
}
