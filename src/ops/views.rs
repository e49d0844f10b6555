//! Other ways to see an operand, none of which copies it.

use crate::array::{Axes, Dims, Order, Primitive, View};
use crate::error::Result;

/// An operand that has one element or the long axes of `dims`, in a shape that broadcasts to them.
#[inline]
pub fn aligned<'a>(operand: &View<'a>, dims: &[usize]) -> View<'a> {
    match operand.len() {
        _ if operand.has_dims(dims) => operand.clone(),
        1 => operand.element(0),
        _ => operand.with_unit_axes(dims),
    }
}

/// The same, in exactly the shape `dims`.
pub fn expanded<'a>(operand: &View<'a>, dims: &[usize]) -> Result<View<'a>> {
    aligned(operand, dims).broadcast(dims)
}

/// An operand that was checked as a vector, without its further axes.
pub fn vector<'a, Access>(operand: &View<'a, Access>) -> View<'a, Access> {
    operand.with_unit_axes(&[operand.len()])
}

/// One value, to broadcast.
pub fn constant<P: Primitive>(value: &P) -> View<'_> {
    View::of_slice(std::slice::from_ref(value)).with_unit_axes(&[])
}

/// With the last two axes swapped.
pub fn transposed<'a, Access>(matrices: &View<'a, Access>) -> View<'a, Access> {
    matrices.swap_axes(matrices.rank() - 2, matrices.rank() - 1)
}

/// The view whose c order is this one's elements in the given order.
pub fn read_in<'a, Access: Clone>(order: Order, view: &View<'a, Access>) -> View<'a, Access> {
    if order == Order::C { view.clone() } else { view.permute(&Dims::from_iter((0..view.rank()).rev())) }
}

/// With these axes moved after the others.
pub fn axes_last<'a, Access>(view: &View<'a, Access>, axes: Axes) -> View<'a, Access> {
    view.permute(&axes.others(view.rank()).iter().chain(axes.iter()).collect::<Dims>())
}
