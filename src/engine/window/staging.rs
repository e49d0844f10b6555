//! Gives a block's operands contiguous channels in the kernel's dtype.

use crate::array::{ArrayType, DType, Dims, Layout, Order, Scratch, View, ViewMut};
use crate::engine::copy;
use crate::error::Result;

/// What a kernel asks of an operand.
#[derive(Clone, Copy)]
pub struct Needs {
    pub dtype: DType,
    /// A point must have this many channels. In a stage it has room for a multiple of them.
    pub channels: usize,
}

impl Needs {
    pub fn are_met_by(self, ty: &ArrayType) -> bool {
        let (channels, stride) = ty.axes().next_back().expect("operands have a channel axis");
        ty.dtype == self.dtype && channels >= self.channels && (stride == 1 || channels == 1)
    }

    fn padded(self, ty: &ArrayType) -> Result<Layout> {
        let mut dims = Dims::from_slice(ty.dims());
        dims[ty.rank() - 1] = dims[ty.rank() - 1].next_multiple_of(self.channels);
        Layout::dense(&dims, Order::C)
    }
}

/// Calls `body` with room, of arbitrary contents, for a copy of each operand that is given. Rooms share one allocation.
pub fn with_rooms<const N: usize>(
    needs: Needs,
    operands: [Option<&ArrayType>; N],
    body: impl FnOnce([Option<ViewMut>; N]) -> Result,
) -> Result {
    let (mut places, mut bytes) = ([const { None }; N], 0);
    for (place, ty) in places.iter_mut().zip(operands) {
        let Some(ty) = ty else { continue };
        let (layout, start) = (needs.padded(ty)?, bytes);
        bytes += (layout.len() * needs.dtype.size()).next_multiple_of(64);
        *place = Some((start, Layout::new(ty.dims(), layout.strides(), Order::C)?));
    }
    let scratch = Scratch::new(bytes)?;
    body(places.map(|place| {
        let (start, layout) = place?;
        // SAFETY: this part of the scratch was sized for the layout, and is used by nothing else.
        let room = unsafe {
            View::from_raw(scratch.start().wrapping_add(start), ArrayType { dtype: needs.dtype, layout })
                .and_then(|room| room.writable())
        };
        Some(room.expect("a room has memory, and does not overlap itself"))
    }))
}

/// Lets `body` read `x` and write all of `z` as the kernel needs them.
pub fn staged(needs: Needs, x: &View, z: &ViewMut, body: impl FnOnce(&View, &ViewMut) -> Result) -> Result {
    let unfit = [x, z.as_input()].map(|view| (!needs.are_met_by(view)).then_some(&**view));
    with_rooms(needs, unfit, |[x_room, z_room]| {
        x_room.as_ref().map_or(Ok(()), |room| copy(x, room))?;
        body(x_room.as_ref().map_or(x, |room| room.as_input()), z_room.as_ref().unwrap_or(z))?;
        z_room.map_or(Ok(()), |room| copy(room.as_input(), z))
    })
}
