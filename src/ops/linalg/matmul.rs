//! The matrix product and its gradient.

use crate::array::{Array, ArrayType, Axes, DType, Dims, Order, View, ViewMut, broadcast_dims};
use crate::engine::{self, Packed};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Cost, Listing, Nature, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::totalling_dtype;
use crate::ops::operands::{floats, numbers};
use crate::ops::reduce::totals::SUM;
use crate::ops::results::like_inputs;
use crate::ops::views::{expanded, transposed};
use std::sync::Arc;

const TRANSPOSE_X: Argument = Argument::flag("transpose_x", &[Source::Int(0)]);
const TRANSPOSE_Y: Argument = Argument::flag("transpose_y", &[Source::Int(1)]);
const TRANSPOSE_Z: Argument = Argument::flag("transpose_z", &[Source::Int(2)]);
const ALPHA: Argument = Argument::float("alpha", &[Source::Float(0)]).or(1.0);
const BETA: Argument = Argument::float("beta", &[Source::Float(1)]).or(0.0);

pub const OPS: &[Op] = &[
    Op::new("matmul", "z = alpha * x @ y + beta * z over the last two axes; the others broadcast.", &MatMul)
        .cost(Cost::Matrix)
        .prepares_constants()
        .synonyms(&["mMul", "mmul", "gemm", "gemv", "dot"])
        .inputs(&[numbers("x"), numbers("y")])
        .outputs(&[numbers("z").accumulates()])
        .arguments(&[TRANSPOSE_X, TRANSPOSE_Y, TRANSPOSE_Z, ALPHA, BETA])
        .nature(Nature::Blockwise)
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new(
        "matmul_bp",
        "The gradients of matmul. A dz of one element stands for that value throughout.",
        &MatMulGradient,
    )
    .cost(Cost::Matrix)
    .inputs(&[floats("x"), floats("y"), floats("dz")])
    .outputs(&[floats("dx"), floats("dy")])
    .arguments(&[TRANSPOSE_X, TRANSPOSE_Y, TRANSPOSE_Z, ALPHA])
    .listed(Listing::ANY_INTS),
];

/// One side of the product. A vector is a row on the left and a column on the right.
#[derive(Clone, Copy)]
struct Factor {
    input: usize,
    transposed: bool,
    is_left: bool,
}

impl Factor {
    /// The batch axes, rows and columns.
    fn split(self, ty: &ArrayType) -> Result<(&[usize], usize, usize)> {
        Ok(match *ty.dims() {
            [] => bail!("input {} is a scalar; it must have rank 1 or more", self.input),
            [len] if self.is_left => (&[], 1, len),
            [len] => (&[], len, 1),
            [ref batch @ .., cols, rows] if self.transposed => (batch, rows, cols),
            [ref batch @ .., rows, cols] => (batch, rows, cols),
        })
    }

    fn matrix<'a, Access: Clone>(self, view: &View<'a, Access>) -> View<'a, Access> {
        match *view.dims() {
            [len] => view.with_unit_axes(&if self.is_left { [1, len] } else { [len, 1] }),
            _ if self.transposed => transposed(view),
            _ => view.clone(),
        }
    }
}

/// A product whose shapes agree.
struct Product {
    left: Factor,
    right: Factor,
    /// The result's shape, with the axes that vectors drop.
    dims: Dims,
}

impl Product {
    /// The product of the first two inputs, and its result.
    fn of(request: &Request) -> Result<(Self, Output)> {
        // A transposed result is the product of the transposes, in the other order.
        let (flips, swapped) =
            ([request.flag(&TRANSPOSE_X)?, request.flag(&TRANSPOSE_Y)?], request.flag(&TRANSPOSE_Z)?);
        let factor =
            |input: usize| Factor { input, transposed: flips[input] != swapped, is_left: (input == 0) != swapped };
        let (left, right) = if swapped { (factor(1), factor(0)) } else { (factor(0), factor(1)) };
        let (a, b) = (request.input(left.input), request.input(right.input));
        let ((a_batch, m, k), (b_batch, b_rows, n)) = (left.split(a)?, right.split(b)?);
        let (x_dims, y_dims) = (request.input(0).dims(), request.input(1).dims());
        ensure!(
            k == b_rows,
            "x has shape {x_dims:?} and y {y_dims:?}; the axes summed over have lengths {k} and {b_rows}, which must be equal"
        );

        let batch = broadcast_dims(a_batch, b_batch)
            .map_err(|error| error.within(format_args!("the batch axes of {x_dims:?} and {y_dims:?}")))?;
        let kept = [(m, a), (n, b)].into_iter().filter(|(_, factor)| factor.rank() > 1).map(|(len, _)| len);
        let (dtype, order) = (
            a.dtype.promote(b.dtype),
            if a.order() == Order::C && b.order() == Order::C { Order::C } else { Order::F },
        );
        let result = Output::new(dtype, batch.iter().copied().chain(kept).collect(), order);
        Ok((Self { left, right, dims: batch.into_iter().chain([m, n]).collect() }, result))
    }

    /// The left and right matrices, among arrays shaped as x and y are.
    fn matrices<'a, Access: Clone>(&self, arrays: &[View<'a, Access>]) -> [View<'a, Access>; 2] {
        [self.left, self.right].map(|factor| factor.matrix(&arrays[factor.input]))
    }
}

struct MatMul;

struct Plan {
    product: Product,
    gemm: Gemm,
    scaling: Scaling,
    packed: Option<Arc<Packed>>,
}

impl Operator for MatMul {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (product, z) = Product::of(request)?;
        let (alpha, beta) = (request.float(&ALPHA)?, request.float(&BETA)?);
        let is_whole = |factor: f64| f64::from(factor as i32) == factor;
        let gemm =
            Gemm::for_dtype(if z.dtype.is_float() || is_whole(alpha) && is_whole(beta) { z.dtype } else { DType::F64 });
        let right = product.right;
        let packs = matches!(product.dims[..], [.., m, n] if m > 1 && n > 1) && request.input(right.input).rank() == 2;
        let packed =
            if packs { request.prepared(right.input, |b| Packed::new(&gemm, &right.matrix(b)))? } else { None };
        outputs.push(z);
        Ok(Plan { product, gemm, scaling: Scaling { alpha: alpha.into(), beta: beta.into() }, packed })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let [a, b] = plan.product.matrices(call.inputs);
        // As in a reduction, the sums are taken in a type that holds the output's values too.
        let own = a.dtype.promote(b.dtype);
        let wider = totalling_dtype(own, call.outputs[0].dtype);
        let widened = (wider != own && plan.gemm.dtype != DType::F64).then(|| Gemm::for_dtype(wider));
        let (gemm, packed) = widened.as_ref().map_or((&plan.gemm, plan.packed.as_deref()), |gemm| (gemm, None));
        engine::write_as(&call.outputs[0], &plan.product.dims, |c| {
            if is_deep(&a, c) && plan.scaling.beta.to::<f64>() == 0.0 {
                return multiply_in_parts(gemm, &a, &b, c, plan.scaling);
            }
            engine::matmul_then(gemm, [&a, &b], packed, c, plan.scaling, call.epilogue)
        })
    }
}

/// Whether this is one small matrix of long sums, such as a covariance. It has too few rows to share among threads.
fn is_deep(a: &View, c: &ViewMut) -> bool {
    matches!((a.dims(), c.dims()), ([_, (4096..)], [2..=64, 2..=64])) && c.dtype.is_float()
}

/// Cuts the sums into a batch of products, whose number does not depend on that of the threads.
fn multiply_in_parts(gemm: &Gemm, a: &View, b: &View, c: &ViewMut, scaling: Scaling) -> Result {
    const PARTS: usize = 16;
    let (m, k, n) = (a.dims()[0], a.dims()[1], b.dims()[1]);
    let (depth, even) = (k / PARTS, k - k % PARTS);
    let mut sums = Array::zeros(gemm.dtype, &[PARTS + 1, m, n], Order::C)?;
    let (left, right) =
        (a.narrow(1, 0..even).reshape(&[m, PARTS, depth]), b.narrow(0, 0..even).reshape(&[PARTS, depth, n]));
    let (left, right) = left.zip(right).expect("any one axis can be split");
    engine::matmul(gemm, &left.swap_axes(0, 1), &right, None, &sums.view_mut().narrow(0, 0..PARTS), scaling)?;
    let rest = sums.view_mut().narrow(0, PARTS..PARTS + 1);
    engine::matmul(gemm, &a.narrow(1, even..k), &b.narrow(0, even..k), None, &rest, scaling)?;
    SUM.run(&[&sums.view()], Axes::one(0), &[], c)
}

struct MatMulGradient;

impl Operator for MatMulGradient {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let ((product, z), dz) = (Product::of(request)?, request.input(2));
        check_dz(dz, z.dims())?;
        like_inputs(request, 2, outputs)?;
        let scaling = Scaling { alpha: request.float(&ALPHA)?.into(), beta: 0.0.into() };
        Ok(Plan { product, gemm: Gemm::for_dtype(z.dtype.promote(dz.dtype)), scaling, packed: None })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (product, dz) = (&plan.product, &call.inputs[2]);
        let ([a, b], [da, db]) = (product.matrices(call.inputs), product.matrices(call.outputs));
        let dc = expanded(dz, &product.dims)?;
        plan.multiply_and_sum(&dc, &transposed(&b), &da)?;
        if b.rank() > 2 {
            return plan.multiply_and_sum(&transposed(&a), &dc, &db);
        }
        // One matrix met the whole batch, whose rows therefore make up a single, deeper product.
        let rows = a.dims()[..a.rank() - 1].iter().product();
        engine::read_as(&a, &[rows, b.dims()[0]], |a| {
            engine::read_as(&dc, &[rows, b.dims()[1]], |dc| plan.multiply_and_sum(&transposed(a), dc, &db))
        })
    }
}

impl Plan {
    /// `a·b`, summed over the batch axes that `total` lacks.
    fn multiply_and_sum(&self, a: &View, b: &View, total: &ViewMut) -> Result {
        let mut dims = broadcast_dims(&a.dims()[..a.rank() - 2], &b.dims()[..b.rank() - 2])?;
        dims.extend_from_slice(&total.dims()[total.rank() - 2..]);
        if let Some(total) = total.reshape(&dims) {
            return engine::matmul(&self.gemm, a, b, None, &total, self.scaling);
        }
        let mut terms = Array::zeros(self.gemm.dtype, &dims, Order::C)?;
        engine::matmul(&self.gemm, a, b, None, &terms.view_mut(), self.scaling)?;
        SUM.run(&[&terms.view()], Axes::broadcast_along(total.dims(), &dims), &[], total)
    }
}
