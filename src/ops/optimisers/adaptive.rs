//! Optimisers that divide each gradient by the size of its predecessors.

use super::updater::{MEAN_SQUARE, Updater};
use crate::kernels::formula::formulas;
use crate::ops::custom::Op;

pub const OPS: &[Op] = &[
    Updater::new(ADA_GRAD, &[["sum_of_squares", "next_sum_of_squares"]], &["learning_rate", "epsilon"])
        .op("ada_grad_updater", "One step of AdaGrad: the update to subtract, and the next sum of squares."),
    Updater::new(RMS_PROP, &[MEAN_SQUARE], &["learning_rate", "decay", "epsilon"])
        .deriving(|[rate, decay, epsilon, _], _| [rate, decay, 1.0 - decay, epsilon, 0.0, 0.0])
        .op("rms_prop_updater", "One step of RMSProp: the update to subtract, and the next mean square."),
    Updater::new(ADA_DELTA, &[MEAN_SQUARE, ["mean_square_update", "next_mean_square_update"]], &["decay", "epsilon"])
        .deriving(|[decay, epsilon, ..], _| [decay, 1.0 - decay, epsilon, 0.0, 0.0, 0.0])
        .op("ada_delta_updater", "One step of AdaDelta: the update to subtract, and the next mean squares."),
];

formulas! {
    ADA_GRAD: reals, Polynomial -> 2 = |gradient, squares; rate, epsilon| {
        let squares = gradient.mul_add(gradient, squares);
        [gradient * rate / (squares.sqrt() + epsilon), squares]
    };
    RMS_PROP: reals, Polynomial -> 2 = |gradient, mean_square; rate, decay, rest, epsilon| {
        let mean_square = mean_square.mul_add(decay, gradient.square() * rest);
        [gradient * rate / (mean_square.sqrt() + epsilon), mean_square]
    };
    ADA_DELTA: reals, Polynomial -> 3 = |gradient, mean_square, of_updates; decay, rest, epsilon| {
        let mean_square = mean_square.mul_add(decay, gradient.square() * rest);
        let update = gradient * ((of_updates + epsilon) / (mean_square + epsilon)).sqrt();
        [update, mean_square, of_updates.mul_add(decay, update.square() * rest)]
    };
}
