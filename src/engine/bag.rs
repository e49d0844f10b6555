//! Sums of a table's rows, picked by index and grouped into bags.

use super::copy::{copy, duplicate, fill, write_as};
use super::gather::gather;
use super::indices::first_outside;
use super::pool::{self, Shared};
use crate::array::{Array, DType, Dims, Order, Scalar, View, ViewMut, overlap, try_vec};
use crate::error::Result;
use crate::kernels::bag::{BagKernel, Bags};
use std::slice;

/// About how long one thread waits for a row that is not in the cache.
const ROW_NANOS: usize = 8;

/// Rows of bytes that hold unsigned codes, then a scale, and then the value of code 0.
#[derive(Clone, Copy)]
pub struct Fused {
    /// 8 or 4.
    pub bits: usize,
    /// `F32` or `F16`.
    pub trailer: DType,
}

impl Fused {
    pub fn trailer_bytes(self) -> usize {
        2 * self.trailer.size()
    }
}

/// The sub-arrays along the first axis of an array of floats or bytes.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub rows: &'a View<'a>,
    pub fused: Option<Fused>,
}

/// Sub-array `i` of `z` becomes the sum of the rows that `indices[bounds[i]..bounds[i + 1]]` name, each times its weight.
///
/// Every index is checked before the first write.
pub fn sum_bags(table: Table, indices: &View, weights: Option<&View>, bounds: &[usize], z: &ViewMut) -> Result {
    let (bags, row_count) = (bounds.len() - 1, table.rows.dims()[0]);
    assert!(z.dims()[0] == bags && bounds.is_sorted() && bounds[bags] <= indices.len());
    assert!(weights.is_none_or(|weights| weights.has_dims(indices.dims())));
    if let Some(index) = first_outside(indices, 0..row_count as i64)? {
        bail!("index {index} is out of range; it must be from 0 to below {row_count}, the table's number of rows");
    }
    if z.is_empty() || indices.is_empty() {
        return fill(Scalar::Signed(0), z);
    }
    let row_len = table.rows.dims()[1..].iter().product();
    match table.rows.reshape(&[row_count, row_len]).filter(|rows| row_len == 1 || rows.strides()[1] == 1) {
        Some(rows) => write_as(z, &[bags, z.len() / bags], |z| {
            sum_contiguous(Table { rows: &rows, ..table }, indices, weights, bounds, z)
        }),
        // Copying only the rows that are named keeps the cost apart from the table's size.
        None => {
            let dims: Dims = indices.dims().iter().chain(&table.rows.dims()[1..]).copied().collect();
            let mut picked = Array::recycled(table.rows.dtype, &dims, Order::C)?;
            gather(table.rows, 0, indices, &picked.view_mut())?;
            let each = counting(indices.len())?;
            sum_bags(Table { rows: &picked.view(), ..table }, &View::of_slice(&each), weights, bounds, z)
        }
    }
}

/// The real values of all the rows.
pub fn decode_rows(table: Table, z: &ViewMut) -> Result {
    let rows = table.rows.dims()[0];
    let mut bounds = try_vec(rows + 1)?;
    bounds.extend(0..=rows);
    sum_bags(table, &View::of_slice(&counting(rows)?), None, &bounds, z)
}

fn counting(len: usize) -> Result<Vec<i64>> {
    let mut numbers = try_vec(len)?;
    numbers.extend(0..len as i64);
    Ok(numbers)
}

fn sum_contiguous(table: Table, indices: &View, weights: Option<&View>, bounds: &[usize], z: &ViewMut) -> Result {
    let (Table { rows, fused }, width) = (table, z.dims()[1]);
    let row_bytes = rows.dims()[1] * rows.dtype.size();
    assert_eq!(row_bytes, fused.map_or(width * rows.dtype.size(), |row| width * row.bits / 8 + row.trailer_bytes()));
    let kernel = match fused {
        Some(Fused { bits: 4, .. }) => BagKernel::of_nibbles(),
        _ => BagKernel::of_elements(rows.dtype),
    };
    let clobbers = [rows, indices].into_iter().chain(weights).any(|input| overlap::may_overlap(input, z.as_input()));
    if clobbers || z.dtype != kernel.dtype || width > 1 && z.strides()[1] != 1 {
        let mut sums = Array::recycled(kernel.dtype, z.dims(), Order::C)?;
        sum_contiguous(table, indices, weights, bounds, &sums.view_mut())?;
        return copy(&sums.view(), z);
    }

    let converted = |vector: &View, dtype: DType| {
        (vector.dtype != dtype || vector.strides() != [1]).then(|| duplicate(vector, dtype, Order::C)).transpose()
    };
    let own_indices = converted(indices, DType::I64)?;
    let own_weights = weights.map_or(Ok(None), |weights| converted(weights, kernel.dtype))?;
    let indices = own_indices.as_ref().map_or_else(|| indices.clone(), Array::view);
    let weights = own_weights.as_ref().map(Array::view).or_else(|| weights.cloned());

    let nanos = indices.len() * (ROW_NANOS + row_bytes / 32) + pool::memory_nanos(z.len() * z.dtype.size());
    let sums_stride = z.strides()[0] * z.dtype.size() as isize;
    // SAFETY: each bag has a row of the sums to itself.
    let sums = unsafe { Shared::new(z.data()) };
    pool::for_each(bounds.len() - 1, nanos, |bags| {
        let job = Bags {
            table: rows.data(),
            row_stride: rows.strides()[0] * rows.dtype.size() as isize,
            row_bytes,
            trailer: fused.map(|fused| fused.trailer),
            // SAFETY: the indices are contiguous, and the sums do not overlap them.
            indices: unsafe { slice::from_raw_parts(indices.data().cast(), bounds[bags.end]) },
            weights: weights.as_ref().map_or(std::ptr::null(), |weights| weights.data()),
            bounds: &bounds[bags.start..=bags.end],
            sums: sums.wrapping_offset(bags.start as isize * sums_stride),
            sums_stride,
            width,
        };
        // SAFETY: the indices, the bounds and the rows' length have been checked.
        unsafe { (kernel.sum)(&job) };
        Ok(())
    })
}
