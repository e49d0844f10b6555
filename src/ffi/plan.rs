//! Stored plans.

use super::context::OpaqueContext;
use super::custom_op::with_op;
use super::error::{guard, guard_status};
use super::pointers::{borrow, delete, into_handle, list};
use crate::ops::custom::{Shelf, StoredPlan};
use std::ffi::c_int;

/// A custom op, validated and prepared once for fixed arguments and input shapes and dtypes.
/// Many threads may run one plan at once.
pub struct NdopsPlan(StoredPlan);

/// Plans an op for a context's inputs and arguments; null on error. Free the plan with ndops_plan_delete().
///
/// `constant` is null, or has a flag for each input. A flagged input promises the same values in every run,
/// which lets matmul, for one, pack it now. The plan keeps no pointer to the context or its arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_plan_create(
    hash: i64,
    context: *mut OpaqueContext,
    constant: *const bool,
) -> *mut NdopsPlan {
    guard("ndops_plan_create", || {
        with_op(hash, |op| {
            // SAFETY: the exports' contract.
            let context = unsafe { borrow(context, "the context") }?;
            let count = if constant.is_null() { 0 } else { context.operands.inputs.len() as c_int };
            // SAFETY: the exports' contract.
            let flags = unsafe { list(constant.cast::<u8>(), count, "the flags") }?;
            let is_constant = |index: usize| flags.get(index).is_some_and(|&flag| flag != 0);
            let plan = context
                .operands
                .inputs
                .ahead(is_constant, |inputs| StoredPlan::new(op, inputs, &context.arguments, &Shelf::default()))?;
            Ok(into_handle(NdopsPlan(plan)))
        })
    })
}

/// Runs a plan on a context's arrays, constants included, and ignores the context's arguments.
/// Returns 0, or -1 with the error set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_plan_run(plan: *const NdopsPlan, context: *mut OpaqueContext) -> c_int {
    guard_status("ndops_plan_run", || {
        // SAFETY: the exports' contract.
        let (NdopsPlan(plan), context) = unsafe { (borrow(plan, "the plan")?, borrow(context, "the context")?) };
        let outcome = context.operands.call(plan.op, &context.arguments, context.mode, |call| plan.run(call));
        outcome.map_err(|error| error.within(plan.op.name))
    })
}

/// Frees a plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_plan_delete(plan: *mut NdopsPlan) {
    // SAFETY: the exports' contract.
    unsafe { delete(plan) }
}
