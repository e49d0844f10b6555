//! Resizing, for which there is an op with ONNX's own meaning.

use super::{Operator, one};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[one(
    "Resize",
    "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
     keep_aspect_ratio_policy mode nearest_mode",
    resize,
)];

/// In the op's order.
const COORDINATES: &[&str] = &[
    "half_pixel",
    "asymmetric",
    "align_corners",
    "pytorch_half_pixel",
    "half_pixel_symmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
];

fn resize(n: &Node) -> Result<Value> {
    ensure!(n.stored.opset >= 11, "the opset is {}; it is supported from 11 on", n.stored.opset);
    let given = |index: usize| n.optional(index).filter(|input| !input.is_empty());
    let target = given(3).or(given(2)).ok_or_else(|| error!("it has neither scales nor sizes"))?;
    let coordinates = n.choice("coordinate_transformation_mode", COORDINATES)?;
    let region = given(1).filter(|_| coordinates == COORDINATES.len() - 1);
    let rounding =
        [1, 0, 2, 3][n.choice("nearest_mode", &["round_prefer_floor", "floor", "round_prefer_ceil", "ceil"])?];
    let settings = [
        ("mode", n.choice("mode", &["nearest", "linear", "cubic"])?.into()),
        ("coordinate_mode", coordinates.into()),
        ("nearest_mode", rounding.into()),
        ("keep_aspect_ratio", n.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])?.into()),
        ("axes", n.ints("axes")?.unwrap_or_default().into()),
        ("cubic_coefficient", n.float("cubic_coeff_a", -0.75).into()),
        ("extrapolation_value", n.float("extrapolation_value", 0.0).into()),
        ("antialias", n.flag("antialias").into()),
        ("exclude_outside", n.flag("exclude_outside").into()),
    ];
    n.result("resize", &Vec::from_iter([n.input(0)?, target].into_iter().chain(region)), &settings)
}
