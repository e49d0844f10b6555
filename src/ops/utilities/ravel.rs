//! Between coordinates, one row for each element, and offsets in a layout.

use crate::array::{DType, Dims, Layout, Scalar, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use std::cmp::Reverse;

formulas! {
    ADD_CLIPPED: longs = |offset, index; len, stride| offset + index.at_least(0.0).min(len - 1.0) * stride;
    ADD_WRAPPED: longs, Polynomial = |offset, index; len, stride| offset + index.floor_mod(len) * stride;
    SPLIT: longs, Polynomial -> 2 = |offset; stride| [offset / stride, offset % stride];
}

/// `mode` says what becomes of an index outside its axis: 0 refuses it, 1 wraps it and 2 clips it.
pub fn ravel(coordinates: &View, layout: &Layout, mode: i32, offsets: &ViewMut) -> Result {
    ensure!((0..=2).contains(&mode), "the mode is {mode}; it must be 0 (refuse), 1 (wrap) or 2 (clip)");
    ensure!(offsets.is_empty() || !layout.is_empty(), "shape {:?} has no elements to index", layout.dims());
    // A copy, which the output cannot overlap.
    let indices = engine::to_vec::<i64>(coordinates)?;
    if mode == 0
        && let Some(position) = first_outside(&indices, layout.dims())
    {
        let (index, row, axis) = (indices[position], position / layout.rank(), position % layout.rank());
        bail!("index {index} in row {row} is out of range for axis {axis} of shape {:?}", layout.dims());
    }
    let kernel = (if mode == 1 { ADD_WRAPPED } else { ADD_CLIPPED }.kernel)(DType::I64);
    engine::fill(Scalar::Signed(0), offsets)?;
    engine::read_as(&View::of_slice(&indices), coordinates.dims(), |rows| {
        layout.axes().enumerate().try_for_each(|(axis, (len, stride))| {
            let params = Params::new(&kernel, [len as i64, stride as i64].map(Scalar::Signed));
            engine::map(&kernel, &params, &[offsets.as_input(), &column(rows, axis)], &[offsets])
        })
    })
}

pub fn unravel(offsets: &View, layout: &Layout, coordinates: &ViewMut) -> Result {
    let (dims, strides) = (layout.dims(), layout.strides());
    ensure!(offsets.is_empty() || !layout.is_empty(), "shape {dims:?} has no elements to index");
    let mut axes: Dims = (0..layout.rank()).filter(|&axis| dims[axis] > 1).collect();
    ensure!(
        layout.is_empty() || axes.iter().all(|&axis| strides[axis] > 0),
        "the strides are {strides:?}; those of axes longer than 1 must be positive"
    );
    axes.sort_by_key(|&axis| Reverse(strides[axis]));

    let (mut rests, mut indices) = (engine::to_vec::<i64>(offsets)?, engine::filled(0, coordinates.len())?);
    let (kernel, rest) = ((SPLIT.kernel)(DType::I64), ViewMut::of_mut_slice(&mut rests));
    engine::write_as(&ViewMut::of_mut_slice(&mut indices), coordinates.dims(), |rows| {
        axes.iter().try_for_each(|&axis| {
            let stride = Params::new(&kernel, [Scalar::Signed(strides[axis] as i64)]);
            engine::map(&kernel, &stride, &[rest.as_input()], &[&column(rows, axis), &rest])
        })
    })?;
    drop(rest);

    let outside = first_outside(&indices, dims).map(|position| position / layout.rank());
    if let Some(row) = outside.or_else(|| rests.iter().position(|&rest| rest != 0)) {
        let offset = engine::to_vec::<i64>(&offsets.narrow(0, row..row + 1))?[0];
        bail!("flat index {offset} in row {row} is no element's offset in shape {dims:?} with strides {strides:?}");
    }
    engine::deliver(&indices, coordinates)
}

fn column<'a, Access>(rows: &View<'a, Access>, axis: usize) -> View<'a, Access> {
    rows.narrow(1, axis..axis + 1).with_unit_axes(&rows.dims()[..1])
}

fn first_outside(indices: &[i64], dims: &[usize]) -> Option<usize> {
    indices.iter().zip(dims.iter().cycle()).position(|(&index, &len)| index as u64 >= len as u64)
}
