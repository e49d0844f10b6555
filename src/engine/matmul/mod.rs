//! Batched matrix products in any layout and dtype.

mod blocked;
mod narrow;
mod pack;
mod vector;

use super::Epilogue;
use super::copy::{copy, duplicate, isolating};
use super::nest::{Axis, Nest};
use super::pool::{self, Shared};
use crate::array::{Array, Dims, Order, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::Strided;
use crate::kernels::gemm::{Gemm, Scaling};
pub(super) use blocked::strips;
pub use pack::Packed;

/// `c = alpha·a·b + beta·c` over the last two axes; the leading axes of `a` and `b` broadcast to `c`'s.
///
/// `packed`, if given, holds the values of `b`. It saves time and changes no bits.
pub fn matmul(gemm: &Gemm, a: &View, b: &View, packed: Option<&Packed>, c: &ViewMut, scaling: Scaling) -> Result {
    matmul_then(gemm, [a, b], packed, c, scaling, None)
}

/// As [`matmul`]. The general path takes on the epilogue.
pub fn matmul_then(
    gemm: &Gemm,
    [a, b]: [&View; 2],
    packed: Option<&Packed>,
    c: &ViewMut,
    scaling: Scaling,
    epilogue: Option<&Epilogue>,
) -> Result {
    let (([.., m, k], [.., b_rows, n]), [.., c_rows, c_cols]) = ((a.dims(), b.dims()), c.dims()) else {
        panic!("a product needs matrices");
    };
    assert!((m, k, n) == (c_rows, b_rows, c_cols));
    if c.is_empty() {
        return Ok(());
    }

    let rank = c.rank();
    let is_contiguous = |axis: usize| c.dims()[axis] == 1 || c.strides()[axis] == 1;
    if c.dtype != gemm.dtype || !(is_contiguous(rank - 1) || is_contiguous(rank - 2)) {
        let reads_c = scaling.beta.to::<f64>() != 0.0;
        let mut result = if reads_c {
            duplicate(c.as_input(), gemm.dtype, Order::C)?
        } else {
            Array::zeros(gemm.dtype, c.dims(), Order::C)?
        };
        matmul(gemm, a, b, packed, &result.view_mut(), scaling)?;
        return copy(&result.view(), c);
    }
    let unusable = |view: &View| view.dtype != gemm.dtype || overlap::may_overlap(view, c.as_input());
    if unusable(a) {
        return matmul(gemm, &duplicate(a, gemm.dtype, Order::C)?.view(), b, packed, c, scaling);
    }
    if unusable(b) {
        return matmul(gemm, a, &duplicate(b, gemm.dtype, Order::C)?.view(), packed, c, scaling);
    }

    let batched = |matrix: [usize; 2]| {
        let mut dims = Dims::from_slice(c.dims());
        dims[rank - 2..].copy_from_slice(&matrix);
        dims
    };
    let (a, b) = (a.broadcast(&batched([*m, *k]))?, b.broadcast(&batched([*k, *n]))?);
    let views = [&a, &b, c.as_input()];
    let mut batch = Nest::<3>::new((0..rank - 2).map(|axis| Axis::of(&views, axis)), |axis| axis.spacing(2));
    let mut product =
        Product { m: *m, k: *k, n: *n, a: matrix(&a), b: matrix(&b), c: matrix(views[2]), addend: None, scaling };
    if batch.axes().first().is_some_and(|axis| product.absorb(axis)) {
        batch.take(0);
    }

    let nanos = product.nanos(gemm).saturating_mul(batch.len());
    if let Some(product) = vector::as_matrix_times_vector(gemm, &product) {
        // SAFETY: each product has a result of its own, which overlaps no input.
        let product = unsafe { Shared::new(product) };
        return pool::for_each(batch.len(), nanos, |mut steps| {
            steps.try_for_each(|step| product.run(gemm, batch.offsets(step)))
        });
    }
    if narrow::suits(gemm, &product) {
        return narrow::run(gemm, &product, batch);
    }
    if product.c.col_stride == gemm.dtype.size() as isize {
        blocked::run(gemm, &product, &batch, [0, 1], packed, nanos, epilogue.and_then(|own| own.claim(views[2])))
    } else {
        blocked::run(gemm, &product.transposed(), &batch, [1, 0], None, nanos, None)
    }
}

/// `c = alpha·a·b + beta·addend`, where the addend broadcasts to `c`. One that is a single row, such as a bias, or has
/// contiguous rows, is added as each tile is stored.
pub fn matmul_plus(
    gemm: &Gemm,
    [a, b]: [&View; 2],
    packed: Option<&Packed>,
    addend: &View,
    c: &ViewMut,
    scaling: Scaling,
    epilogue: Option<&Epilogue>,
) -> Result {
    if c.dtype != gemm.dtype {
        let mut result = Array::zeros(gemm.dtype, c.dims(), Order::C)?;
        matmul_plus(gemm, [a, b], packed, addend, &result.view_mut(), scaling, None)?;
        return copy(&result.view(), c);
    }
    let at_risk = |view: &View| overlap::may_overlap(view, c.as_input());
    if at_risk(a) || at_risk(b) {
        return isolating(&[a, b], at_risk, |own| {
            matmul_plus(gemm, [own[0], own[1]], packed, addend, c, scaling, None)
        });
    }
    let addend = &addend.broadcast(c.dims())?;
    let has_rows = |view: &View| view.strides()[1] == 1;
    if let (&[m, k], &[b_rows, n]) = (a.dims(), b.dims())
        && m.min(n) > 1
        && k == b_rows
        && c.has_dims(&[m, n])
        && [a, b, addend].iter().all(|view| view.dtype == gemm.dtype)
        && has_rows(addend)
        && has_rows(c.as_input())
        && !at_risk(addend)
    {
        let addend = Some(matrix(addend));
        let product = Product { m, k, n, a: matrix(a), b: matrix(b), c: matrix(c.as_input()), addend, scaling };
        return blocked::run(
            gemm,
            &product,
            &Nest::new(std::iter::empty(), |_| 0),
            [0, 1],
            packed,
            product.nanos(gemm),
            epilogue.and_then(|own| own.claim(c.as_input())),
        );
    }
    copy(addend, c)?;
    matmul(gemm, a, b, packed, c, scaling)
}

/// Where the first matrix of a batch lies. An axis of length 1 counts as contiguous.
fn matrix(view: &View) -> Strided {
    let size = view.dtype.size() as isize;
    let stride = |axis: usize| if view.dims()[axis] == 1 { size } else { view.strides()[axis] * size };
    Strided { start: view.data(), row_stride: stride(view.rank() - 2), col_stride: stride(view.rank() - 1) }
}

/// One product of a batch: `a` is `m × k` and `b` is `k × n`.
#[derive(Clone, Copy)]
struct Product {
    m: usize,
    k: usize,
    n: usize,
    a: Strided,
    b: Strided,
    c: Strided,
    /// What `beta` scales, if not `c`. Only a single product with contiguous rows has one.
    addend: Option<Strided>,
    scaling: Scaling,
}

impl Product {
    /// `cᵀ = bᵀ·aᵀ`.
    fn transposed(&self) -> Self {
        Self { m: self.n, n: self.m, a: self.b.transposed(), b: self.a.transposed(), c: self.c.transposed(), ..*self }
    }

    /// Takes a batch axis in as more rows, if its products share `b` and their rows line up.
    fn absorb(&mut self, axis: &Axis<3>) -> bool {
        let [a_stride, b_stride, c_stride] = axis.strides;
        let lines_up = |matrix: Strided, stride: isize| stride == matrix.row_stride * self.m as isize;
        let absorbs = b_stride == 0 && self.m > 1 && lines_up(self.a, a_stride) && lines_up(self.c, c_stride);
        if absorbs {
            self.m *= axis.len;
        }
        absorbs
    }

    /// A rough time on one thread: the arithmetic, and reading the operands.
    fn nanos(&self, gemm: &Gemm) -> usize {
        let (m, k, n) = (self.m as f64, self.k as f64, self.n as f64);
        ((m * k * n / 200.0 + (m * k + k * n + m * n) / 100.0) * gemm.dtype.size() as f64) as usize
    }
}
