//! The cross-entropy of labels and the softmax of logits, with its gradients, in one visit to each line.

use super::Job;
use super::along::Along;
use super::passes::{Across, Element, Rule};
use crate::array::{DType, Float};
use crate::kernels::element::with_float;
use crate::kernels::{Lane, Rows, select};
use crate::simd::{self, Isa};

/// As a [`Job`], in which the inputs are the logits and the labels, and the outputs their gradients.
#[derive(Clone, Copy)]
pub struct LossJob {
    pub lines: Job,
    pub second_output: Rows,
    /// An element for each line, lying as the lines do: its class, or else the factor of its gradients.
    pub given: Rows,
    /// Likewise an element for each line.
    pub losses: Rows,
    /// A label counts as itself times the first, plus the second.
    pub smoothing: [f64; 2],
}

#[derive(Clone, Copy)]
pub struct LossKernel {
    pub dtype: DType,
    /// How many gradients it writes.
    pub outputs: usize,
    pub along: unsafe fn(&LossJob),
    pub across: unsafe fn(&LossJob),
}

/// For a label beside each logit.
pub fn dense_loss_kernel(dtype: DType, gradients: bool) -> LossKernel {
    if gradients { kernel::<Entropy<2, 2>>(dtype) } else { kernel::<Entropy<2, 0>>(dtype) }
}

/// For one class to a line, which `dtype` must hold exactly.
pub fn sparse_loss_kernel(dtype: DType, gradient: bool) -> LossKernel {
    if gradient { kernel::<Entropy<1, 1>>(dtype) } else { kernel::<Entropy<1, 0>>(dtype) }
}

fn kernel<R: Rule>(dtype: DType) -> LossKernel {
    with_float!(dtype, F => LossKernel {
        dtype: <F as crate::array::Primitive>::DTYPE,
        outputs: R::OUTPUTS,
        along: simd::compile::<Along<R, F>, LossJob>(),
        across: simd::compile::<Across<R, F>, LossJob>(),
    })
}

struct Entropy<const INPUTS: usize, const OUTPUTS: usize>;

impl<const INPUTS: usize, const OUTPUTS: usize> Rule for Entropy<INPUTS, OUTPUTS> {
    const INPUTS: usize = INPUTS;
    const OUTPUTS: usize = OUTPUTS;
    const TERMS: usize = INPUTS;
    const IS_LOSS: bool = true;
    const HAS_CLASS: bool = INPUTS == 1;
    const IS_GRADIENT: bool = OUTPUTS > 0;

    /// A class with no label costs nothing, even if it is impossible.
    #[inline(always)]
    fn terms<F: Float, I: Isa>(element: Element<F, I>) -> [Lane<F, I>; 2] {
        if INPUTS == 1 {
            return [select(element.position == element.given, element.shifted, 0.0); 2];
        }
        let label = smoothed(element);
        [select(label == 0.0, 0.0, label * element.shifted), label]
    }

    #[inline(always)]
    fn constants<I: Isa>([exponentials, labelled, labels]: [Lane<f64, I>; 3]) -> [Lane<f64, I>; 3] {
        let (labels, log_sum) = (select(INPUTS == 1, 1.0, labels), exponentials.ln());
        [labels / exponentials, log_sum, labels * log_sum - labelled]
    }

    #[inline(always)]
    fn results<F: Float, I: Isa>(element: Element<F, I>, [share, log_sum]: [Lane<F, I>; 2]) -> [Lane<F, I>; 2] {
        let Element { shifted, exponential, position, given, smoothing: [kept, _], .. } = element;
        let expected = exponential * share;
        if INPUTS == 1 {
            return [select(position == given, expected - 1.0, expected); 2];
        }
        [(expected - smoothed(element)) * given, (log_sum - shifted) * (kept * given)]
    }
}

#[inline(always)]
fn smoothed<F: Float, I: Isa>(Element { second: label, smoothing: [kept, spread], .. }: Element<F, I>) -> Lane<F, I> {
    label.mul_add(kept, spread)
}
