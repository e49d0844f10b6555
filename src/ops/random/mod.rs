//! Random ops, with libnd4j's stream of draws. The table here has the numbered ones, and `custom` the rest.

mod call;
mod custom;
mod discrete;
mod dropout;
mod exponential;
mod gamma;
mod normal;
mod poisson;
mod rejection;
mod uniform;

pub use call::Call;
pub use custom::OPS;

use crate::array::DTypes;
use crate::error::Result;

const ENTRY_POINTS: [&str; 3] = ["execRandom", "execRandom2", "execRandom3"];

pub struct Row {
    pub name: &'static str,
    /// What the op does with no, one and two inputs.
    forms: [Option<Form>; 3],
}

type Form = fn(&Call) -> Result;

/// By op number.
pub static ROWS: [Row; 17] = [
    Row::new("UniformDistribution").taking(0, uniform::uniform),
    Row::new("DropOut").taking(1, dropout::plain),
    Row::new("DropOutInverted").taking(1, dropout::inverted),
    Row::new("ProbablisticMerge").taking(2, dropout::merge),
    Row::new("Linspace").taking(0, uniform::linspace),
    Row::new("Choice").taking(2, discrete::choice),
    Row::new("GaussianDistribution").taking(2, normal::normal),
    Row::new("BernoulliDistribution").taking(0, discrete::bernoulli).taking(1, discrete::bernoulli_by_element),
    Row::new("BinomialDistribution").taking(2, discrete::binomial_by_trial),
    Row::new("BinomialDistributionEx").taking(2, discrete::binomial_by_element),
    Row::new("LogNormalDistribution").taking(2, normal::log_normal),
    Row::new("TruncatedNormalDistribution").taking(2, normal::truncated),
    Row::new("AlphaDropOut").taking(1, dropout::alpha),
    Row::new("ExponentialDistribution").taking(0, exponential::draw).taking(1, exponential::rescale),
    Row::new("ExponentialDistributionInv").taking(0, exponential::draw_by_quantile).taking(1, exponential::quantile),
    Row::new("PoissonDistribution").taking(0, poisson::draw).taking(1, poisson::distribution_function),
    Row::new("GammaDistribution").taking(0, gamma::draw).taking(1, gamma::distribution_function),
];

pub fn find(number: i32) -> Result<&'static Row> {
    let row = usize::try_from(number).ok().and_then(|number| ROWS.get(number));
    row.ok_or_else(|| error!("op number {number} does not exist in the Random family"))
}

impl Row {
    const fn new(name: &'static str) -> Self {
        Self { name, forms: [None; 3] }
    }

    const fn taking(mut self, inputs: usize, form: Form) -> Self {
        self.forms[inputs] = Some(form);
        self
    }

    pub fn run(&self, call: &Call) -> Result {
        let Some(form) = self.forms[call.inputs.len()] else {
            let right = ENTRY_POINTS.iter().zip(self.forms).filter_map(|(&name, form)| form.and(Some(name)));
            bail!("the op must be called through {}", right.collect::<Vec<_>>().join(" or "))
        };
        DTypes::FLOATS.check("z", call.z.dtype)?;
        ["x", "y"].iter().zip(call.inputs).try_for_each(|(name, input)| DTypes::VALUES.check(name, input.dtype))?;
        if call.z.is_empty() { Ok(()) } else { form(call) }
    }
}

/// What every file of this family uses.
mod prelude {
    pub use super::Call;
    pub use crate::error::Result;
    pub(crate) use crate::kernels::formula::formulas;
    pub use crate::kernels::select;
}
