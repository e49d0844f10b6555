//! Ops that keep or replace each element by chance.

use super::prelude::*;

formulas! {
    PLAIN: reals = |u, x; keep| select(u >= keep, 0.0, x);
    pub INVERTED: reals = |u, x; keep| select(u >= keep, 0.0, x / keep);
    pub ALPHA: reals = |u, x; keep, scale, shift, floor| scale * select(u >= keep, floor, x) + shift;
    MERGE: reals = |u, x, y; chance| select(u <= chance, y, x);
}

pub fn plain(call: &Call) -> Result {
    call.draw(PLAIN, call.rounded_uniforms(), &call.params(["chance of keeping"])?)
}

/// Scales what it keeps, so that the mean stays.
pub fn inverted(call: &Call) -> Result {
    call.draw(INVERTED, call.rounded_uniforms(), &call.params(["chance of keeping"])?)
}

pub fn alpha(call: &Call) -> Result {
    call.draw(ALPHA, call.rounded_uniforms(), &call.params(["chance of keeping", "scale", "shift", "dropped value"])?)
}

pub fn merge(call: &Call) -> Result {
    call.draw(MERGE, call.rounded_uniforms(), &call.params(["chance of taking y"])?)
}
