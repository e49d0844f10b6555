//! Sets of axes, checked against a rank.

use super::Dims;
use crate::error::Result;

/// Wraps a negative axis, and refuses one outside the rank.
pub fn resolve_axis(axis: i64, rank: usize) -> Result<usize> {
    let rank = rank as i64;
    ensure!((-rank..rank).contains(&axis), "axis {axis} is out of range for an array of rank {rank}");
    Ok(axis.rem_euclid(rank) as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axes(u64);

impl Axes {
    pub const fn all(rank: usize) -> Self {
        Self((1 << rank) - 1)
    }

    pub const fn one(axis: usize) -> Self {
        Self(1 << axis)
    }

    /// Reads libnd4j's axis list: repeats count once, and no axes or `INT_MAX` mean all of them.
    pub fn parse(listed: impl IntoIterator<Item = i64>, rank: usize) -> Result<Self> {
        let mut bits = 0;
        for axis in listed {
            // Like NumPy, libnd4j lets a scalar be reduced along axis 0 or -1.
            let whole = axis == i64::from(i32::MAX) || rank == 0 && (axis == 0 || axis == -1);
            bits |= if whole { Self::all(rank).0 } else { 1 << resolve_axis(axis, rank)? };
        }
        Ok(if bits == 0 { Self::all(rank) } else { Self(bits) })
    }

    /// The axes of `dims` along which an array of shape `smaller` repeats when it is broadcast to them.
    pub fn broadcast_along(smaller: &[usize], dims: &[usize]) -> Self {
        let leading = dims.len() - smaller.len();
        (0..dims.len()).filter(|&axis| axis < leading || smaller[axis - leading] != dims[axis]).collect()
    }

    pub const fn contains(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub const fn others(self, rank: usize) -> Self {
        Self(!self.0 & Self::all(rank).0)
    }

    /// The axes in ascending order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = usize> {
        (0..(u64::BITS - self.0.leading_zeros()) as usize).filter(move |&axis| self.contains(axis))
    }

    /// The lengths of these axes.
    pub fn select(self, dims: &[usize]) -> Dims {
        self.iter().map(|axis| dims[axis]).collect()
    }

    /// How many elements these axes span.
    pub fn len_in(self, dims: &[usize]) -> usize {
        self.iter().map(|axis| dims[axis]).product()
    }

    /// `dims` with these axes at length 1.
    pub fn collapse(self, dims: &[usize]) -> Dims {
        dims.iter().enumerate().map(|(axis, &len)| if self.contains(axis) { 1 } else { len }).collect()
    }
}

impl FromIterator<usize> for Axes {
    fn from_iter<I: IntoIterator<Item = usize>>(axes: I) -> Self {
        Self(axes.into_iter().fold(0, |bits, axis| bits | 1 << axis))
    }
}

impl std::fmt::Display for Axes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
