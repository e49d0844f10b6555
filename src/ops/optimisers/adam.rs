//! Adam (Kingma and Ba) and its variants, with the bias corrections folded into the step size.

use super::updater::{MEAN, MEAN_SQUARE, State, Updater};
use crate::kernels::formula::{Formula, formulas};
use crate::ops::custom::Op;

pub const OPS: &[Op] = &[
    variant(ADAM, &[MEAN_SQUARE, MEAN])
        .op("adam_updater", "One step of Adam: the update to subtract, and the next moments."),
    variant(ADA_BELIEF, &[["variance", "next_variance"], MEAN])
        .op("adabelief_updater", "One step of AdaBelief: the update to subtract, and the next moments."),
    variant(AMS_GRAD, &[MEAN_SQUARE, MEAN, ["peak_mean_square", "next_peak_mean_square"]])
        .op("ams_grad_updater", "One step of AMSGrad: the update to subtract, the next moments, and their peak."),
    variant(ADA_MAX, &[["peak", "next_peak"], MEAN])
        .deriving(|settings @ [rate, beta1, _, epsilon], steps| {
            params(usable(rate / bias(beta1, steps), epsilon), settings)
        })
        .op(
            "ada_max_updater",
            "One step of AdaMax: the update to subtract, the decaying peak magnitude, and the mean.",
        ),
    variant(NADAM, &[MEAN_SQUARE, MEAN])
        .deriving(|settings @ [rate, beta1, ..], steps| params(rate / bias(beta1, steps), settings))
        .op("nadam_updater", "One step of Adam with Nesterov momentum: the update to subtract, and the next moments."),
];

formulas! {
    ADAM: reals, Polynomial -> 3 = |gradient, mean_square, mean; step, beta1, rest1, beta2, rest2, epsilon| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let mean_square = mean_square.mul_add(beta2, gradient.square() * rest2);
        [mean * step / (mean_square.sqrt() + epsilon), mean_square, mean]
    };
    ADA_BELIEF: reals, Polynomial -> 3 = |gradient, variance, mean; step, beta1, rest1, beta2, rest2, epsilon| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let variance = variance.mul_add(beta2, (gradient - mean).square() * rest2) + epsilon;
        [mean * step / (variance.sqrt() + epsilon), variance, mean]
    };
    AMS_GRAD: reals, Polynomial -> 4 = |gradient, mean_square, mean, peak; step, beta1, rest1, beta2, rest2, epsilon| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let mean_square = mean_square.mul_add(beta2, gradient.square() * rest2);
        let peak = peak.max(mean_square);
        [mean * step / (peak.sqrt() + epsilon), mean_square, mean, peak]
    };
    ADA_MAX: reals, Polynomial -> 3 = |gradient, peak, mean; step, beta1, rest1, beta2| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let peak = (peak * beta2).max(gradient.abs()) + 1e-32;
        [mean * step / peak, peak, mean]
    };
    NADAM: reals, Polynomial -> 3 = |gradient, mean_square, mean; step, beta1, rest1, beta2, rest2, epsilon| {
        let mean = mean.mul_add(beta1, gradient * rest1);
        let mean_square = mean_square.mul_add(beta2, gradient.square() * rest2);
        [mean.mul_add(beta1, gradient * rest1) * step / (mean_square.sqrt() + epsilon), mean_square, mean]
    };
}

const fn variant(step: Formula, states: &[State]) -> Updater {
    Updater::new(step, states, &["learning_rate", "beta1", "beta2", "epsilon"]).counting_steps().deriving(
        |settings @ [rate, beta1, beta2, epsilon], steps| {
            params(usable(rate * bias(beta2, steps).sqrt() / bias(beta1, steps), epsilon), settings)
        },
    )
}

/// The weight that a moving mean has gathered since it started from zero.
fn bias(beta: f64, steps: f64) -> f64 {
    1.0 - beta.powf(steps)
}

/// As in libnd4j and Deeplearning4j, a degenerate step size falls back to epsilon.
fn usable(step: f64, epsilon: f64) -> f64 {
    if step.is_finite() && step != 0.0 { step } else { epsilon }
}

fn params(step: f64, [_, beta1, beta2, epsilon]: [f64; 4]) -> [f64; 6] {
    [step, beta1, 1.0 - beta1, beta2, 1.0 - beta2, epsilon]
}
