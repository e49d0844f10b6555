//! Tensors along dimensions: the sub-arrays that span some axes, as the tables that ND4J asks for.
//!
//! The engine never uses these. ND4J keeps the pointers, so they are interned.

use super::{Axes, InternTable, Layout, Order, shape_info, try_vec};
use crate::error::Result;
use once_cell::race::OnceBox;

#[derive(Clone, Copy, Default)]
pub struct TadPack {
    /// The shape info that all the TADs share.
    pub shape_info: &'static [i64],
    /// Where each TAD starts, in elements.
    pub offsets: &'static [i64],
}

/// The TADs of the array with shape info `words` that span the `listed` axes.
pub fn pack(words: &[i64], listed: impl IntoIterator<Item = i64>) -> Result<TadPack> {
    let array = shape_info::decode(words)?;
    if array.is_shapeless() {
        return Ok(TadPack { shape_info: shape_info::intern(words), offsets: &[] });
    }
    let rank = array.rank();
    let axes = Axes::parse(listed, rank)?;
    if axes == Axes::all(rank) {
        return Ok(TadPack { shape_info: shape_info::intern(words), offsets: &[0] });
    }
    let tad = array.pick(axes.iter());
    let (element_stride, order) = match (tad.even_stride(Order::C), tad.even_stride(Order::F)) {
        _ if tad.dims().iter().filter(|&&len| len != 1).count() <= 1 => (tad.even_stride(Order::C), array.order()),
        (None, Some(stride)) => (Some(stride), Order::F),
        (Some(stride), _) => (Some(stride), Order::C),
        (None, None) => (None, array.order()),
    };
    let column = |first: usize| axes.iter().map(|axis| words[first + axis]).collect::<Vec<_>>().into_iter();
    let element_stride = element_stride.unwrap_or(0).max(0) as i64;
    let words = shape_info::assemble(column(1), column(1 + rank), words[2 * rank + 1], element_stride, order);
    Ok(TadPack { shape_info: shape_info::intern(&words), offsets: offsets(&array.pick(axes.others(rank).iter()))? })
}

/// The offsets of a layout's elements, in c order.
///
/// They do not depend on the outermost length, so layouts that differ only there (the rows of ever
/// longer matrices, say) share a table, whose length is rounded up to a power of two.
fn offsets(layout: &Layout) -> Result<&'static [i64]> {
    static TABLES: InternTable<Vec<(usize, isize)>, OnceBox<Vec<i64>>> = InternTable::new();

    if layout.len() <= 1 {
        return Ok(&[0][..layout.len()]);
    }
    let mut axes: Vec<_> = match layout.even_stride(Order::C) {
        Some(step) => vec![(layout.len(), step)],
        None => layout.axes().filter(|&(len, _)| len > 1).collect(),
    };
    axes[0].0 = axes[0].0.next_power_of_two();
    let table = TABLES.get_or_insert(&axes, OnceBox::new).1.get_or_try_init(|| {
        let mut table = try_vec(axes.iter().map(|&(len, _)| len).product())?;
        table.push(0);
        for &(len, stride) in axes.iter().rev() {
            let inner = table.len();
            (0..inner * (len - 1)).for_each(|earlier| table.push(table[earlier] + stride as i64));
        }
        Ok(Box::new(table))
    })?;
    Ok(&table[..layout.len()])
}
