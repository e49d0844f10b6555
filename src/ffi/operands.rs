//! The arrays of a custom op as the caller gave them, and the step from those to checked views.

use super::pointers::array_type;
use crate::array::{ArrayType, Buffer, Pinned, View, ViewMut};
use crate::engine::collected;
use crate::error::Result;
use crate::ops::custom::{Arguments, Call, Input, Mode, Op};
use smallvec::SmallVec;

/// The most inputs, or outputs, that one call may have.
pub(super) const MAX_OPERANDS: usize = 1 << 20;

/// Makes sure that a list of operands can grow to `len` without aborting.
#[inline(always)]
pub(super) fn make_room<A: smallvec::Array>(list: &mut SmallVec<A>, len: usize) -> Result {
    ensure!(len <= list.capacity() || list.try_reserve(len - list.len()).is_ok(), "cannot allocate {len} operands");
    Ok(())
}

#[derive(Clone)]
pub(super) enum Data {
    Raw(*mut u8),
    Buffer(Buffer),
}

#[derive(Clone)]
pub(super) struct Slot {
    data: Data,
    ty: ArrayType,
}

impl Slot {
    /// Raw data must stay valid for as long as the slot is used.
    pub(super) unsafe fn new(data: Data, shape: *const i64) -> Result<Self> {
        // SAFETY: the exports' contract.
        Ok(Self { data, ty: unsafe { array_type(shape) }? })
    }

    #[inline]
    fn buffer(&self) -> Option<&Buffer> {
        if let Data::Buffer(buffer) = &self.data { Some(buffer) } else { None }
    }

    #[inline(always)]
    fn view<'a>(&self, pinned: &'a Option<Pinned>) -> Result<View<'a>> {
        match (&self.data, pinned) {
            // SAFETY: as promised to `new`.
            (&Data::Raw(data), _) => unsafe { View::from_raw(data, self.ty.clone()) },
            (_, pinned) => View::of_buffer(pinned.as_ref().expect("a buffer is pinned first"), self.ty.clone()),
        }
    }
}

/// Inputs or outputs, which may be set in any order.
#[derive(Default)]
pub(super) struct Slots(SmallVec<[Option<Slot>; 3]>);

impl Slots {
    /// A slot that cannot be set is cleared, so that an earlier array does not stand in for it.
    pub(super) fn set(&mut self, side: &str, index: i32, slot: Result<Slot>) -> Result {
        let position = usize::try_from(index).ok().filter(|&position| position < MAX_OPERANDS);
        let Some(position) = position else { bail!("the index is {index}; it must be from 0 to {}", MAX_OPERANDS - 1) };
        if position >= self.0.len() {
            make_room(&mut self.0, position + 1)?;
            self.0.resize(position + 1, None);
        }
        self.0[position] = None;
        self.0[position] = Some(slot.map_err(|error| error.within(format_args!("{side} {index}")))?);
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&Slot> {
        self.0.get(index)?.as_ref()
    }

    /// Calls `plan` with these as inputs, which have values where they are `known` and have data.
    pub(super) fn ahead<T>(
        &self,
        known: impl Fn(usize) -> bool,
        plan: impl FnOnce(&[Input]) -> Result<T>,
    ) -> Result<T> {
        let pins = collected(self.0.iter().map(|slot| Ok(slot.as_ref().and_then(Slot::buffer).map(Buffer::pin))))?;
        let input = |(index, pinned)| {
            let slot = self.get(index).ok_or_else(|| error!("input {index} is not set"))?;
            let has_data = slot.ty.is_empty() || !matches!(slot.data, Data::Raw(data) if data.is_null());
            let values = (known(index) && has_data).then(|| slot.view(pinned)).transpose();
            Ok(Input {
                ty: slot.ty.clone(),
                values: values.map_err(|error| error.within(format_args!("input {index}")))?,
            })
        };
        plan(&collected(pins.iter().enumerate().map(input))?)
    }
}

#[derive(Default)]
pub(super) struct Operands {
    pub(super) inputs: Slots,
    pub(super) outputs: Slots,
    /// An input stands in for a missing output.
    pub(super) in_place: bool,
}

impl Operands {
    pub(super) fn clear(&mut self) {
        self.inputs.0.clear();
        self.outputs.0.clear();
    }

    /// Pins and checks every array, and calls `run`.
    #[inline]
    pub(super) fn call(&self, op: &Op, arguments: &Arguments, mode: Mode, run: impl FnOnce(&Call) -> Result) -> Result {
        let stand_ins = if self.in_place { op.outputs.len().min(self.inputs.len()) } else { 0 };
        let (mut slots, output_count) = (SmallVec::<[&Slot; 8]>::new(), self.outputs.len().max(stand_ins));
        make_room(&mut slots, self.inputs.len() + output_count)?;
        for index in 0..self.inputs.len() {
            slots.push(self.inputs.get(index).ok_or_else(|| error!("input {index} is not set").in_signature())?);
        }
        for index in 0..output_count {
            let slot = self.outputs.get(index).or(self.inputs.get(index).filter(|_| self.in_place));
            slots.push(slot.ok_or_else(|| error!("output {index} is not set").in_signature())?);
        }
        let mut pins = SmallVec::<[Option<Pinned>; 8]>::new();
        make_room(&mut pins, slots.len())?;
        slots.iter().for_each(|slot| pins.push(slot.buffer().map(Buffer::pin)));

        let (mut inputs, mut outputs) = (SmallVec::<[View; 8]>::new(), SmallVec::<[ViewMut; 4]>::new());
        let mut output_buffers = SmallVec::<[_; 4]>::new();
        make_room(&mut inputs, self.inputs.len())?;
        make_room(&mut outputs, output_count)?;
        make_room(&mut output_buffers, output_count)?;
        for (index, (slot, pinned)) in slots.iter().zip(&pins).enumerate() {
            let Some(output) = index.checked_sub(self.inputs.len()) else {
                inputs.push(slot.view(pinned).map_err(|error| error.within(format_args!("input {index}")))?);
                continue;
            };
            // SAFETY: the caller passed this array to be written.
            let view = slot.view(pinned).and_then(|view| unsafe { view.writable() });
            outputs.push(view.map_err(|error| error.within(format_args!("output {output}")))?);
            output_buffers.push(slot.buffer());
        }
        let mode = Mode { any_shape: mode.any_shape || self.in_place, ..mode };
        run(&Call {
            inputs: &inputs,
            outputs: &outputs,
            output_buffers: &output_buffers,
            arguments,
            mode,
            epilogue: None,
        })
    }
}
