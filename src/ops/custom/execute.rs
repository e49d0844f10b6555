//! The checks that every op shares, around its two steps.

use super::declaration::{Count, Role, places, required};
use super::steps::Run;
use super::{Argument, Arguments, Call, Input, Kind, Mode, Op, Operand, Output, Outputs, Request, Source, tally};
use crate::array::{Array, Buffer, DType, Flat, FlatMut, Order, Scalar, View, ViewMut, overlap, try_vec};
use crate::engine;
use crate::error::Result;
use crate::ops::isolation::Written;
use smallvec::SmallVec;

/// Plans and runs.
#[inline]
pub fn execute(op: &Op, call: &Call) -> Result {
    let request = call.request();
    check_inputs(op, &request)?;
    op.steps.plan_then(&request, &mut |planned, run| run_checked(op, planned, call, run))
}

/// Plans, and calls `then` with the planned outputs and the means to run, so that it can allocate them first.
pub fn execute_with(
    op: &Op,
    inputs: &[View],
    arguments: &Arguments,
    mut then: impl FnMut(&[Output], &dyn Fn(&[ViewMut], &[Option<&Buffer>]) -> Result) -> Result,
) -> Result {
    let request = Request::eager(inputs, arguments);
    check_inputs(op, &request)?;
    op.steps.plan_then(&request, &mut |planned, run| {
        then(planned, &|outputs, output_buffers| {
            run_checked(
                op,
                planned,
                &Call { inputs, outputs, output_buffers, arguments, mode: Mode::default(), epilogue: None },
                run,
            )
        })
    })
}

/// Runs an elementwise op without planning, on operands of one shape. `None`, with nothing done, if it is another op,
/// or the operands would be refused or need converting.
#[inline(always)]
pub fn execute_flat(op: &Op, inputs: &[Flat], output: FlatMut) -> Option<Result> {
    let ([result], dtype) = (op.outputs, inputs[0].dtype()) else { return None };
    let is_accepted = op.inputs.len() == inputs.len()
        && op.inputs.iter().all(|operand| operand.dtypes.contains(dtype))
        && result.dtypes.contains(output.dtype())
        && (!result.like_first || output.dtype() == dtype)
        && !op.takes_arguments();
    if !is_accepted {
        return None;
    }
    Some(op.steps.map_flat(inputs, output)?.inspect(|()| tally::record()))
}

/// The op's result, if that is a view of its first input.
pub fn execute_as_view<'a>(op: &Op, inputs: &[View<'a>], arguments: &Arguments) -> Result<Option<View<'a>>> {
    if !op.gives_a_view() {
        return Ok(None);
    }
    let request = Request::eager(inputs, arguments);
    check_inputs(op, &request)?;
    Ok(op.steps.plan_view(&request, &inputs[0])?.inspect(|_| tally::record()))
}

/// The outputs, unless they depend on values that the inputs lack.
pub fn plan_outputs(op: &Op, inputs: &[Input], arguments: &Arguments) -> Result<Option<Outputs>> {
    let (request, mut outputs) = (Request::ahead(inputs, arguments, None), Outputs::new());
    match check_inputs(op, &request).and_then(|()| op.plan(&request, &mut outputs)) {
        Err(_) if request.missed_values() => Ok(None),
        planned => planned.map(|_| Some(outputs)),
    }
}

/// For inputs and arguments that [`plan_outputs`] has accepted.
pub fn block_kernel(op: &Op, inputs: &[Input], arguments: &Arguments) -> Option<engine::BlockKernel> {
    op.steps.plan_block_kernel(&Request::ahead(inputs, arguments, None))
}

/// The shape info of each output.
pub fn infer(op: &Op, inputs: &[Input], arguments: &Arguments) -> Result<Vec<Vec<i64>>> {
    let (request, mut shapes) = (Request::ahead(inputs, arguments, None), Vec::new());
    check_inputs(op, &request)?;
    op.steps.plan_then(&request, &mut |planned, _| {
        shapes = try_vec(planned.len())?;
        planned.iter().try_for_each(|output| output.shape_info().map(|shape| shapes.push(shape)))
    })?;
    Ok(shapes)
}

#[inline]
pub(super) fn check_inputs(op: &Op, request: &Request) -> Result {
    let (given, needed) = (request.input_count(), required(op.inputs));
    if given < needed {
        return Err(error!("{given} inputs were given; it needs {needed}").in_signature());
    }
    if request.int_count() < op.listing.least_ints() {
        check_missing_int(op, request)?;
    }
    (0..given).zip(places(op.inputs)).try_for_each(|(index, operand)| {
        check_dtype(("input", index), operand, request.input(index).dtype, || request.input(0).dtype)
    })
}

/// Some of ND4J's classes pass as a bool or an input what libnd4j's table counts among the integers.
#[cold]
fn check_missing_int(op: &Op, request: &Request) -> Result {
    let (ints, least) = (request.int_count(), op.listing.least_ints());
    let is_next =
        |argument: &&Argument| argument.sources.iter().any(|source| matches!(*source, Source::Int(at) if at == ints));
    match op.arguments.iter().find(is_next) {
        Some(next) if next.kind != Kind::Ints && request.given(next)?.is_some() => Ok(()),
        next => {
            let next = next.map_or("unused", |argument| argument.name);
            Err(error!("{ints} iArgs were given; it needs {least}, and the next is {next}").in_signature())
        }
    }
}

#[inline(always)]
fn check_dtype((side, index): (&str, usize), operand: &Operand, dtype: DType, first: impl Fn() -> DType) -> Result {
    if operand.dtypes.contains(dtype) && (!operand.like_first || dtype == first()) {
        return Ok(());
    }
    let name = operand.name;
    operand.dtypes.check(format_args!("{side} {index} ({name})"), dtype)?;
    Err(error!("{side} {index} ({name}) has dtype {dtype}; it must be {}, as input 0 is", first()).in_signature())
}

/// Checks the caller's outputs against the planned ones, and runs.
#[inline]
pub(super) fn run_checked(op: &Op, planned: &[Output], call: &Call, run: &Run) -> Result {
    let Some(outputs) = call.outputs.get(..planned.len()) else { return run_discarding(op, planned, call, run) };
    let mut exact = true;
    for (index, ((output, planned), operand)) in outputs.iter().zip(planned).zip(places(op.outputs)).enumerate() {
        check_dtype(("output", index), operand, output.dtype, || call.inputs[0].dtype)?;
        if !output.has_dims(planned.dims()) {
            check_other_shape(index, output, planned, call.mode.any_shape)?;
            exact = false;
        }
        let grows = operand.role == Role::Grows && !output.is_empty();
        ensure!(
            !grows || call.output_buffers[index].is_some(),
            "output {index} ({}) must be a data buffer, so that it can grow",
            operand.name
        );
    }
    if overlap::find_clash(outputs, overlap::may_overlap).is_some() {
        check_clash(op, call.inputs, outputs)?;
    }
    if outputs.iter().any(|output| !output.is_empty()) {
        let call = Call { outputs, ..*call };
        if exact { run_isolated(op, &call, run) } else { run_reshaped(op, planned, &call, run) }?;
    }
    tally::record();
    Ok(())
}

/// The last outputs may be left out if they are optional, such as a bias's gradient. They go to scratch.
#[cold]
fn run_discarding(op: &Op, planned: &[Output], call: &Call, run: &Run) -> Result {
    let (given, is_optional) = (call.outputs.len(), |operand: &Operand| operand.count == Count::Optional);
    if given == 0 || !op.outputs.get(given..planned.len()).is_some_and(|missing| missing.iter().all(is_optional)) {
        return Err(error!("{given} outputs were given; it needs {}", planned.len()).in_signature());
    }
    let scratch = planned[given..].iter().map(|output| Array::zeros(output.dtype, output.dims(), output.order));
    let mut scratch = scratch.collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> = call.outputs.iter().cloned().chain(scratch.iter_mut().map(Array::view_mut)).collect();
    run_checked(op, planned, &Call { outputs: &outputs, ..*call }, run)
}

/// Outputs may overlap only by being one array that the op leaves as it is.
#[cold]
fn check_clash(op: &Op, inputs: &[View], outputs: &[ViewMut]) -> Result {
    let is_untouched = |index: usize| {
        matches!(op.outputs.get(index), Some(&Operand { role: Role::Repeats(input), .. })
            if inputs[input].dtype == outputs[index].dtype && overlap::coincide(&inputs[input], outputs[index].as_input()))
    };
    let is_twin = |index: usize, earlier: usize| {
        is_untouched(earlier) && overlap::coincide(outputs[index].as_input(), outputs[earlier].as_input())
    };
    let (numbers, distinct): (Vec<_>, Vec<_>) = (outputs.iter().cloned().enumerate())
        .filter(|&(index, _)| !(is_untouched(index) && (0..index).any(|earlier| is_twin(index, earlier))))
        .unzip();
    let Some([a, b]) = overlap::find_clash(&distinct, overlap::may_overlap) else { return Ok(()) };
    bail!("outputs {} and {} overlap; each needs memory of its own", numbers[a], numbers[b])
}

fn check_other_shape(index: usize, output: &ViewMut, planned: &Output, any_shape: bool) -> Result {
    let len = planned.dims().iter().fold(1usize, |len, &axis| len.saturating_mul(axis));
    let fits = output.has_long_axes_of(planned.dims()) || output.len() == len && (any_shape || len == 0);
    ensure!(fits, "output {index} has shape {:?}; it must be {:?}", output.dims(), planned.dims());
    Ok(())
}

/// Gives the outputs their planned shapes, through copies where strides cannot.
#[cold]
fn run_reshaped(op: &Op, planned: &[Output], call: &Call, run: &Run) -> Result {
    let pairs = || call.outputs.iter().zip(planned);
    let stand_in = |(output, planned): (&ViewMut, &Output)| {
        output.reshape(planned.dims()).is_none().then(|| engine::duplicate(output.as_input(), output.dtype, Order::C))
    };
    let mut copies = pairs().map(|pair| stand_in(pair).transpose()).collect::<Result<Vec<_>>>()?;
    let reshaped = pairs().zip(&mut copies).map(|((output, planned), copy)| {
        let whole = copy.as_mut().map_or_else(|| output.clone(), Array::view_mut);
        whole
            .reshape(planned.dims())
            .ok_or_else(|| error!("shape {:?} cannot hold shape {:?}", output.dims(), planned.dims()))
    });
    run_isolated(op, &Call { outputs: &reshaped.collect::<Result<Vec<_>>>()?, ..*call }, run)?;
    let mut stood_in = copies.iter().zip(call.outputs).filter_map(|(copy, output)| Some((copy.as_ref()?, output)));
    stood_in.try_for_each(|(copy, output)| engine::copy(&copy.view(), output))
}

#[inline]
fn run_isolated(op: &Op, call: &Call, run: &Run) -> Result {
    let zeroes = call.mode.zeroed && op.reads_outputs();
    if op.overlap_safe && !zeroes {
        return run(call);
    }
    let written = Written::by(call.outputs);
    let at_risk = |input: &View| written.may_reach(input);
    let zero_and_run = |inputs: &[View]| {
        if zeroes {
            zero_accumulators(op, call)?;
        }
        run(&Call { inputs, ..*call })
    };
    if !call.inputs.iter().any(at_risk) {
        return zero_and_run(call.inputs);
    }
    engine::isolating(&call.inputs.iter().collect::<Vec<_>>(), at_risk, |inputs| {
        zero_and_run(&inputs.iter().map(|&input| input.clone()).collect::<Vec<_>>())
    })
}

/// Zeroes the outputs that the op reads, except those that are also inputs.
fn zero_accumulators(op: &Op, call: &Call) -> Result {
    let mut starts: SmallVec<[_; 4]> = call.inputs.iter().map(View::data).collect();
    starts.sort_unstable();
    for (output, operand) in call.outputs.iter().zip(places(op.outputs)) {
        if operand.role == Role::Accumulates && starts.binary_search(&output.data()).is_err() {
            engine::fill(Scalar::Signed(0), output)?;
        }
    }
    Ok(())
}
