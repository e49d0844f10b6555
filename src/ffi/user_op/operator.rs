//! A user's callbacks as the two steps of an op. They see only plain arrays, whatever layouts the caller has.

use super::{NdopsCall, NdopsCompute, NdopsInfer, NdopsShapes};
use crate::array::{Array, ArrayType, DType, Dims, Layout, Order, View};
use crate::engine;
use crate::error::Result;
use crate::ffi::array::{NdopsArgument, NdopsArray};
use crate::ops::custom::{Call, Kind, Operator, Output, Outputs, Request, Signature};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

pub(super) struct Callbacks {
    signature: Signature,
    argument_names: Vec<CString>,
    infer: NdopsInfer,
    compute: NdopsCompute,
    state: *mut c_void,
}

// SAFETY: the header requires callbacks, and so their state, to be safe on many threads.
unsafe impl Sync for Callbacks {}

impl Callbacks {
    pub(super) fn new(signature: Signature, infer: NdopsInfer, compute: NdopsCompute, state: *mut c_void) -> Self {
        let names = signature.arguments.iter().map(|argument| CString::new(argument.name).unwrap_or_default());
        Self { argument_names: names.collect(), signature, infer, compute, state }
    }

    /// Lends the inputs and the arguments to a callback, and turns its message into an error.
    fn invoke(
        &self,
        request: &Request,
        inputs: &[NdopsArray],
        callback: impl FnOnce(&NdopsCall) -> Option<*const c_char>,
    ) -> Result {
        let declared = self.signature.arguments;
        let list = declared.iter().find(|argument| argument.kind == Kind::Ints).map(|list| request.list(list));
        let list = list.transpose()?.unwrap_or_default();
        let mut arguments = Vec::new();
        for (argument, name) in declared.iter().zip(&self.argument_names) {
            let zero = NdopsArgument { name: name.as_ptr(), integer: 0, real: 0.0, list: ptr::null(), length: 0 };
            arguments.push(match argument.kind {
                Kind::Int => NdopsArgument { integer: request.int(argument)?, ..zero },
                Kind::Ints => NdopsArgument { list: list.as_ptr(), length: list.len() as c_int, ..zero },
                Kind::Float => NdopsArgument { real: request.float(argument)?, ..zero },
                Kind::Bool => NdopsArgument { integer: request.flag(argument)?.into(), ..zero },
                Kind::DType => NdopsArgument { integer: request.dtype(argument)?.code().into(), ..zero },
            });
        }
        let inputs: Vec<_> = inputs.iter().map(ptr::from_ref).collect();
        let call = NdopsCall {
            state: self.state,
            inputs: inputs.as_ptr(),
            input_count: inputs.len() as c_int,
            arguments: arguments.as_ptr(),
            argument_count: arguments.len() as c_int,
        };
        let Some(message) = callback(&call).filter(|message| !message.is_null()) else { return Ok(()) };
        // SAFETY: a callback's message is a C string.
        bail!("{}", unsafe { CStr::from_ptr(message) }.to_string_lossy())
    }
}

impl Operator for Callbacks {
    /// The dtypes of the outputs.
    type Plan = Vec<DType>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Vec<DType>> {
        let input = |index| {
            if self.signature.decides_shapes(index) {
                return plain_input(request.values(index)?);
            }
            let ty = request.input(index);
            NdopsArray::without_data(&ArrayType { dtype: ty.dtype, layout: Layout::dense(ty.dims(), Order::C)? })
        };
        let inputs = (0..request.input_count()).take_while(|&index| self.signature.has_input(index)).map(input);
        let mut shapes = NdopsShapes(Outputs::new());
        // SAFETY: the callback gets what the header promises it.
        self.invoke(request, &inputs.collect::<Result<Vec<_>>>()?, |call| unsafe {
            Some(self.infer?(call, &mut shapes))
        })?;
        if self.infer.is_none() {
            let like_first =
                |_| Output::new(request.input(0).dtype, Dims::from_slice(request.input(0).dims()), Order::C);
            shapes.0.extend((0..self.signature.required_outputs()).map(like_first));
        }
        self.signature.check(&shapes.0)?;
        *outputs = shapes.0;
        Ok(outputs.iter().map(|output| output.dtype).collect())
    }

    fn run(&self, dtypes: &Vec<DType>, call: &Call) -> Result {
        let inputs = call.inputs.iter().enumerate().take_while(|&(index, _)| self.signature.has_input(index));
        let inputs = inputs.map(|(_, input)| plain_input(input)).collect::<Result<Vec<_>>>()?;
        let outputs = call.outputs.iter().zip(dtypes).map(|(output, &dtype)| {
            if output.dtype == dtype && is_plain(output.as_input()) {
                return lend(output.as_input(), false);
            }
            NdopsArray::owning(Array::zeros(dtype, output.dims(), Order::C)?)
        });
        let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
        let handles: Vec<_> = outputs.iter_mut().map(ptr::from_mut).collect();
        // SAFETY: the callback gets what the header promises it.
        self.invoke(&call.request(), &inputs, |call| unsafe {
            Some(self.compute?(call, handles.as_ptr(), handles.len() as c_int))
        })?;
        // Copying an output that was lent onto itself does nothing.
        outputs.iter().zip(call.outputs).try_for_each(|(written, output)| engine::copy(&written.view()?, output))
    }
}

fn is_plain(view: &View) -> bool {
    view.even_stride(Order::C) == Some(1) && view.data().addr().is_multiple_of(view.dtype.size())
}

fn lend(view: &View, is_read_only: bool) -> Result<NdopsArray> {
    let ty = ArrayType { dtype: view.dtype, layout: Layout::dense(view.dims(), Order::C)? };
    // SAFETY: the array is dropped before the step that holds the view returns.
    unsafe { NdopsArray::lent(view.data(), &ty, is_read_only, None, ptr::null_mut()) }
}

fn plain_input(view: &View) -> Result<NdopsArray> {
    if is_plain(view) {
        return lend(view, true);
    }
    Ok(NdopsArray::owning(engine::duplicate(view, view.dtype, Order::C)?)?.into_read_only())
}
