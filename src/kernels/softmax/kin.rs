//! Softmax's kin: log-softmax, and the gradients of both.

use super::along::Along;
use super::passes::{Across, Element, Plain, Rule};
use super::{Job, LineKernel};
use crate::array::{DType, Float};
use crate::kernels::element::with_float;
use crate::kernels::{Lane, select};
use crate::simd::{self, Isa};

/// Each gives a [`Rule`]'s three steps. It sums one term beside the exponentials.
macro_rules! rules {
    ($($kernel:ident, $rule:ident, $inputs:literal:
        |$summed:pat_param| $term:expr,
        |$exponentials:ident, $terms:ident| $constants:expr,
        |$element:pat_param, $line:pat_param| $result:expr;)+) => {$(
        struct $rule;

        impl Rule for $rule {
            const INPUTS: usize = $inputs;
            const OUTPUTS: usize = 1;
            const TERMS: usize = 1;
            const IS_GRADIENT: bool = $inputs > 1;

            #[inline(always)]
            fn terms<F: Float, I: Isa>($summed: Element<F, I>) -> [Lane<F, I>; 2] {
                [$term; 2]
            }

            #[inline(always)]
            fn constants<I: Isa>([$exponentials, $terms, unused]: [Lane<f64, I>; 3]) -> [Lane<f64, I>; 3] {
                let [first, second] = $constants;
                [first, second, unused]
            }

            #[inline(always)]
            fn results<F: Float, I: Isa>($element: Element<F, I>, $line: [Lane<F, I>; 2]) -> [Lane<F, I>; 2] {
                [$result; 2]
            }
        }

        pub fn $kernel(dtype: DType) -> LineKernel {
            with_float!(dtype, F => kernel::<$rule, F>())
        }
    )+};
}

rules! {
    // Beside the 1 of a lone maximum the other exponentials could round away, and they are all of its result.
    log_kernel, Log, 1:
        |Element { shifted, exponential, .. }| select(shifted < 0.0, exponential, 0.0),
        |sum, others| [select(sum < 1.5, others, sum - 1.0).ln_1p(), sum],
        |Element { shifted, .. }, [log_sum, _]| shifted - log_sum;
    gradient_kernel, Gradient, 2:
        |Element { exponential, second: dz, .. }| exponential * dz,
        |sum, dot| [1.0 / sum, dot / sum],
        |Element { exponential, second: dz, .. }, [scale, mean]| exponential * scale * (dz - mean);
    log_gradient_kernel, LogGradient, 2:
        |Element { second: dz, .. }| dz,
        |sum, total| [total / sum, sum],
        |Element { exponential, second: dz, .. }, [share, _]| dz - exponential * share;
}

fn kernel<R: Rule, F: Float>() -> LineKernel {
    let (along, across) = (simd::compile::<Plain<Along<R, F>>, Job>(), simd::compile::<Plain<Across<R, F>>, Job>());
    LineKernel { dtype: F::DTYPE, inputs: R::INPUTS, along, across }
}
