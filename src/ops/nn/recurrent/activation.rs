//! The activations that an LSTM layer chooses by number.

use crate::array::{View, ViewMut};
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::ops::elementwise::activation::{
    ELU, HARD_SIGMOID, LEAKY_RELU, RELU, SCALED_TANH, SIGMOID, SOFTPLUS, SOFTSIGN, TANH, sigmoid_slope,
};
use crate::ops::elementwise::arithmetic::AFFINE;
use crate::ops::mapping::apply;
use crate::ops::nn::activation::{
    IF_ABOVE, OF_ELU, OF_HARD_SIGMOID, OF_LEAKY_RELU, OF_SIGMOID, OF_SOFTPLUS, OF_SOFTSIGN, OF_TANH, THRESHOLDED,
};

formulas! {
    OF_AFFINE: reals = |_x, dz; slope| dz * slope;
    OF_SCALED_TANH: reals, Polynomial = |x, dz; height, slope| dz * sigmoid_slope(2.0 * slope * x) * (4.0 * height * slope);
}

/// Each function, its gradient, and how many constants the caller gives it.
const FUNCTIONS: [(Formula, Formula, usize); 11] = [
    (TANH, OF_TANH, 0),
    (RELU, IF_ABOVE, 0),
    (SIGMOID, OF_SIGMOID, 0),
    (AFFINE, OF_AFFINE, 2),
    (LEAKY_RELU, OF_LEAKY_RELU, 1),
    (THRESHOLDED, IF_ABOVE, 1),
    (SCALED_TANH, OF_SCALED_TANH, 2),
    (HARD_SIGMOID, OF_HARD_SIGMOID, 0),
    (ELU, OF_ELU, 1),
    (SOFTSIGN, OF_SOFTSIGN, 0),
    (SOFTPLUS, OF_SOFTPLUS, 0),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Activation {
    number: usize,
    constants: [f64; 2],
}

impl Activation {
    pub const TANH: Self = Self { number: 0, constants: [0.0; 2] };
    pub const SIGMOID: Self = Self { number: 2, ..Self::TANH };

    /// Takes as many constants as the function has.
    pub fn new(name: &str, number: i64, mut next_constant: impl FnMut() -> Result<Option<f64>>) -> Result<Self> {
        let Some(&(.., count)) = usize::try_from(number).ok().and_then(|number| FUNCTIONS.get(number)) else {
            bail!("{name} is {number}; it must be from 0 to {}", FUNCTIONS.len() - 1)
        };
        let mut constants = [0.0; 2];
        for constant in &mut constants[..count] {
            *constant = next_constant()?
                .ok_or_else(|| error!("{name} is {number}, which takes {count} of the constants; too few are given"))?;
        }
        Ok(Self { number: number as usize, constants })
    }

    pub fn apply(self, x: &ViewMut, z: &ViewMut) -> Result {
        let (function, x) = (FUNCTIONS[self.number].0, x.as_input());
        if (function.kernel)(z.dtype).inputs == 1 {
            return apply(function, &self.constants, &[x], &[z]);
        }
        apply(function, &[], &[x, &View::of_slice(&self.constants[..1])], &[z])
    }

    /// `z` is `factor` times the slope at `x`.
    pub fn slope_times(self, x: &ViewMut, factor: &ViewMut, z: &ViewMut) -> Result {
        apply(FUNCTIONS[self.number].1, &self.constants, &[x.as_input(), factor.as_input()], &[z])
    }
}
