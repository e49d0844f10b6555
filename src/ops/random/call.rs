//! The operands of a random op, and the order in which their elements take draws.

use crate::array::{DType, Order, Scalar, View, ViewMut, overlap};
use crate::engine::{self, draw};
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::random::{Generator, Uniforms};
use crate::kernels::{Kernel, Params};
use crate::ops::views::read_in;

pub struct Call<'a> {
    pub generator: Generator,
    /// None, `x`, or `x` and `y`.
    pub inputs: &'a [View<'a>],
    pub z: &'a ViewMut<'a>,
    /// Reads an entry of `extraParams` as a dtype; `None` if the caller passed null.
    pub extras: &'a dyn Fn(usize, DType) -> Option<Scalar>,
}

impl Call<'_> {
    /// Reads the first entries of `extraParams`, which has no length.
    pub(super) fn params<const N: usize>(&self, names: [&str; N]) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for (position, (value, name)) in values.iter_mut().zip(names).enumerate() {
            let given = (self.extras)(position, self.z.dtype);
            *value =
                given.ok_or_else(|| error!("extraParams is null, but entry {position} must give the {name}"))?.to();
        }
        Ok(values)
    }

    /// `y`, unless it is `z`, which is how ND4J says that it has none.
    pub(super) fn optional_y(&self) -> Option<&View<'_>> {
        self.inputs.get(1).filter(|y| y.data() != self.z.data())
    }

    pub(super) fn compute_dtype(&self) -> DType {
        self.z.dtype.promote(DType::F32)
    }

    pub(super) fn bind(&self, formula: Formula, params: &[f64]) -> (Kernel, Params) {
        let kernel = (formula.kernel)(self.z.dtype);
        (kernel, Params::new(&kernel, params.iter().map(|&value| value.into())))
    }

    /// The uniforms from position `first` onwards, with all their bits.
    pub(super) fn uniforms(&self, first: usize) -> Uniforms {
        Uniforms { generator: self.generator, first, precision: self.compute_dtype() }
    }

    /// The uniforms rounded to `z`'s dtype, as libnd4j compares and scales them.
    pub(super) fn rounded_uniforms(&self) -> Uniforms {
        Uniforms { precision: self.z.dtype, ..self.uniforms(0) }
    }

    /// `z = formula(uniform, inputs; params)`.
    pub(super) fn draw(&self, formula: Formula, uniforms: Uniforms, params: &[f64]) -> Result {
        let (kernel, params) = self.bind(formula, params);
        self.in_drawing_order(self.inputs, &|inputs, z| draw::draw(&kernel, &params, &[uniforms], inputs, &[z]))
    }

    /// `z = formula(x; params)`.
    pub(super) fn map(&self, formula: Formula, params: &[f64]) -> Result {
        let (kernel, params) = self.bind(formula, params);
        self.in_drawing_order(self.inputs, &|inputs, z| engine::map(&kernel, &params, inputs, &[z]))
    }

    /// Calls `run` with `z`, and the last inputs, as vectors. Their order is that of memory if all are gapless
    /// and alike, and otherwise c order.
    pub(super) fn in_drawing_order(&self, inputs: &[View], run: &dyn Fn(&[&View], &ViewMut) -> Result) -> Result {
        let (z, len) = (self.z, self.z.len());
        for (name, input) in ["x", "y"][self.inputs.len() - inputs.len()..].iter().zip(inputs) {
            ensure!(
                input.len() == len,
                "{name} has shape {:?}; it must have {len} elements, as z of shape {:?} does",
                input.dims(),
                z.dims()
            );
        }
        let are_in_f_order = z.even_stride(Order::F) == Some(1) && inputs.iter().all(|input| input.matches(z));
        let order = if are_in_f_order { Order::F } else { Order::C };
        let isolated = |inputs: &[&View], z: &ViewMut| {
            let at_risk = |input: &View| overlap::may_overlap_in_part(input, z.as_input());
            if inputs.iter().any(|input| at_risk(input)) {
                return engine::isolating(inputs, at_risk, |inputs| run(inputs, z));
            }
            run(inputs, z)
        };
        let read = |input: &View, then: &dyn Fn(&View) -> Result| engine::read_as(&read_in(order, input), &[len], then);
        engine::write_as(&read_in(order, z), &[len], |z| match inputs {
            [] => run(&[], z),
            [x] => read(x, &|x| isolated(&[x], z)),
            [x, y, ..] => read(x, &|x| read(y, &|y| isolated(&[x, y], z))),
        })
    }
}
