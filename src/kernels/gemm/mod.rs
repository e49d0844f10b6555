//! Matrix products: a register-tiled kernel for matrices, and two streaming ones for vectors.

mod narrow;
mod strip;
mod vector;

use crate::array::{DType, Scalar};
use crate::kernels::element::with_types;
use crate::simd::{self, Isa, Routine, Vector, Vectored};
pub use narrow::Narrow;
use std::cell::Cell;
use std::marker::PhantomData;
pub use strip::{Panels, Run, STRIP_ROWS, Strip};
pub use vector::{Finish, MatVec};

/// `alpha` and `beta` of `c = alpha·a·b + beta·c`. A zero `beta` means that `c` is not read.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub alpha: Scalar,
    pub beta: Scalar,
}

impl Scaling {
    /// The plain product, with `beta` of what was there.
    pub const fn sum(beta: i64) -> Self {
        Self { alpha: Scalar::Signed(1), beta: Scalar::Signed(beta) }
    }
}

#[derive(Clone, Copy)]
pub struct Gemm {
    pub dtype: DType,
    /// Columns in one panel of the right operand.
    pub panel_cols: usize,
    /// Columns in one register. A panel's rows are read in whole registers.
    pub register_cols: usize,
    /// By the number of rows, less one.
    pub strips: [unsafe fn(&Strip); STRIP_ROWS],
    pub narrow: unsafe fn(&Narrow),
    /// Each row of the matrix, dotted with the vector.
    pub dot_rows: unsafe fn(&MatVec),
    /// The rows of the matrix, weighted by the vector and summed.
    pub combine_rows: unsafe fn(&MatVec),
    pub finish: unsafe fn(&Finish),
}

impl Gemm {
    /// Integers compute in a signed type at least as wide, whose low bits wrap as theirs do.
    pub fn for_dtype(dtype: DType) -> Self {
        with_types!(dtype, P => Self::of::<P>();
            F16 | BF16 | F32: f32, F64: f64, Bool | I8 | I16 | I32 | U8 | U16: i32, U32 | I64 | U64: i64)
    }

    fn of<P: Vectored>() -> Self {
        let widths = Cell::new((0, 0));
        // SAFETY: the routine only reports constants.
        unsafe { simd::compile::<Widths<P>, _>()(&widths) };
        let (register_cols, registers) = widths.get();
        Self {
            dtype: P::DTYPE,
            panel_cols: register_cols * registers,
            register_cols,
            strips: strip::routines::<P>(),
            narrow: simd::compile::<narrow::Multiply<P>, _>(),
            dot_rows: simd::compile::<vector::DotRows<P>, _>(),
            combine_rows: simd::compile::<vector::CombineRows<P>, _>(),
            finish: vector::finish::<P>,
        }
    }
}

/// Registers across a panel: with a strip's rows, as many sums as leave room for the operands.
const fn panel_registers<I: Isa>() -> usize {
    I::REGISTERS / 8
}

struct Widths<P>(PhantomData<P>);

impl<P: Vectored> Routine<Cell<(usize, usize)>> for Widths<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(widths: &Cell<(usize, usize)>) {
        widths.set((P::Register::<I>::LANES, panel_registers::<I>()));
    }
}
