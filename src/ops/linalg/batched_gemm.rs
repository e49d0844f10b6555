//! Matrix products of operands that are separate arrays.

use crate::array::{DTypes, Dims, Order, Scalar, View};
use crate::engine::{self, pool};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::results::reserve;

const TRANSPOSE_A: Argument = Argument::int("transpose_a", &[Source::Int(0)]).or(0.0);
const TRANSPOSE_B: Argument = Argument::int("transpose_b", &[Source::Int(1)]).or(0.0);
const M: Argument = Argument::int("m", &[Source::Int(2)]);
const N: Argument = Argument::int("n", &[Source::Int(3)]);
const K: Argument = Argument::int("k", &[Source::Int(4)]);
const LDA: Argument = Argument::int("lda", &[Source::Int(5)]).or(0.0);
const LDB: Argument = Argument::int("ldb", &[Source::Int(6)]).or(0.0);
const LDC: Argument = Argument::int("ldc", &[Source::Int(7)]).or(0.0);
const COUNT: Argument = Argument::int("count", &[Source::Int(8)]);

/// CBLAS's codes for a matrix that is stored by columns, and by rows.
const NO_TRANS: i64 = 111;
const TRANS: i64 = 112;

pub const OPS: &[Op] = &[Op::new(
    "batched_gemm",
    "c = alpha * a @ b + beta * c for count pairs. The arrays are the alphas, the betas, each m by k matrix a, and \
     each k by n matrix b. A flag of 1 transposes. The leading dimensions are ignored, in favour of the strides.",
    &BatchedGemm,
)
.cost(Cost::Matrix)
.inputs(&[floats("arrays").variadic()])
.outputs(&[floats("c").variadic().like_first().accumulates()])
.arguments(&[TRANSPOSE_A, TRANSPOSE_B, M, N, K, LDA, LDB, LDC, COUNT])
.listed(Listing { ints: 9, ..Listing::PLAIN })];

struct BatchedGemm;

struct Plan {
    /// The number of the first matrix among the inputs: 2, or 0 if there are no alphas and betas.
    first: usize,
    transposed: [bool; 2],
    nanos: usize,
}

impl Operator for BatchedGemm {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (count, given, dtype) = (request.int(&COUNT)?, request.input_count(), request.input(0).dtype);
        let first =
            usize::try_from(count).ok().filter(|&count| count > 0).and_then(|count| given.checked_sub(2 * count));
        let Some(first @ (0 | 2)) = first else {
            bail!(
                "count is {count} and {given} inputs were given; it needs the alphas, the betas and two for each product"
            )
        };
        let count = count as usize;
        for (name, factors) in ["alphas", "betas"].into_iter().zip((0..first).map(|input| request.input(input))) {
            ensure!(
                factors.len() == 1 || factors.len() >= count,
                "there are {} {name}; there must be one, or {count}",
                factors.len()
            );
        }
        let [m, n, k] = [request.int(&M)?, request.int(&N)?, request.int(&K)?];
        let mut transposed = [false; 2];
        for (side, (flag, [rows, cols])) in [(&TRANSPOSE_A, [m, k]), (&TRANSPOSE_B, [k, n])].into_iter().enumerate() {
            let (code, start) = (request.int(flag)?, first + side * count);
            ensure!(
                matches!(code, 0 | 1 | NO_TRANS | TRANS),
                "{} is {code}; it must be 0, 1, {NO_TRANS} or {TRANS}",
                flag.name
            );
            let has = |input: usize, dims: [i64; 2]| request.input(input).dims().iter().map(|&len| len as i64).eq(dims);
            // libnd4j's callers give a matrix its shape after transposition, and say by CBLAS's code how it is stored.
            transposed[side] = has(start, [cols, rows]) && (code == 1 || code == TRANS && rows != cols);
            let dims = if transposed[side] { [cols, rows] } else { [rows, cols] };
            for (input, matrix) in (start..start + count).map(|input| (input, request.input(input))) {
                ensure!(has(input, dims), "input {input} has shape {:?}; it must be {dims:?}", matrix.dims());
                DTypes::of(&[dtype]).check(format_args!("input {input}"), matrix.dtype)?;
            }
        }
        let [m, n, k] = [m, n, k].map(|len| len as usize);
        reserve(outputs, count)?;
        outputs.extend((0..count).map(|_| Output::new(dtype, Dims::from_slice(&[m, n]), Order::F)));
        Ok(Plan { first, transposed, nanos: (m.saturating_mul(n).saturating_mul(k) / 32).saturating_add(200) })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let ((factors, matrices), count) = (call.inputs.split_at(plan.first), call.outputs.len());
        let gemm = Gemm::for_dtype(matrices[0].dtype);
        // Few products are better shared out one at a time.
        let nanos = if count < pool::threads() { 0 } else { plan.nanos.saturating_mul(count) / 2 };
        pool::for_each(count, nanos, |mut products| {
            products.try_for_each(|index| {
                let [a, b] =
                    [0, 1].map(|side| matrices[side * count + index].swap_axes(0, plan.transposed[side].into()));
                let own = |factors: &View| factors.element(index % factors.len()).scalars().next();
                let [alpha, beta] = [(0, 1.0), (1, 0.0)]
                    .map(|(input, or)| factors.get(input).and_then(own).unwrap_or(Scalar::Float(or)));
                engine::matmul(&gemm, &a, &b, None, &call.outputs[index], Scaling { alpha, beta })
            })
        })
    }
}
