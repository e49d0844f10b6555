//! Running sums and products, and their gradients.

use crate::array::{Axes, Dims, Scalar, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::scan::Scan;
use crate::ops::arguments::axes_of;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::dtypes::totalling_dtype;
use crate::ops::operands::{floats, numbers};
use crate::ops::results::like_x;
use crate::ops::views::{axes_last, expanded};

const EXCLUSIVE: Argument = Argument::flag("exclusive", &[Source::Int(0)]);
const REVERSE: Argument = Argument::flag("reverse", &[Source::Int(1)]);
const AXES: Argument = Argument::ints("axes", &[Source::Input(1), Source::Int(2)]);
const LISTED_AXES: Argument = Argument::ints("axes", &[Source::Int(2)]);

const LISTING: Listing = Listing { ints: 2, ..Listing::IN_PLACE };

pub const OPS: &[Op] = &[
    Total::Sum.op(
        "cumsum",
        "Running sums along the axes, or along all if none is listed. Exclusive ones leave out their own element.",
    ),
    Total::Product.op(
        "cumprod",
        "Running products along the axes, or along all if none is listed. Exclusive ones leave out their own element.",
    ),
    Gradient(Total::Sum)
        .op("cumsum_bp", "The gradient of cumsum. With three inputs, they are x, the axes and dz.")
        .listed(Listing { outputs: Some(-1), ..LISTING }),
    Gradient(Total::Product)
        .op(
            "cumprod_bp",
            "The gradient of cumprod, also where x has zeros. With three inputs, they are x, the axes and dz.",
        )
        .listed(Listing { in_place: false, ..LISTING }),
];

#[derive(Clone, Copy)]
struct Course {
    axes: Axes,
    exclusive: bool,
    reverse: bool,
}

impl Course {
    fn of(request: &Request, axes: &Argument) -> Result<Self> {
        let axes = axes_of(request, axes)?;
        Ok(Self { axes, exclusive: request.flag(&EXCLUSIVE)?, reverse: request.flag(&REVERSE)? })
    }

    /// The array with the axes of the course last and pointing its way, and the shape that makes them one.
    fn arrange<'a, Access>(self, array: &View<'a, Access>) -> (View<'a, Access>, Dims) {
        let others = self.axes.others(array.rank());
        let turned = array.reverse(if self.reverse { self.axes } else { Axes::all(0) });
        let mut dims = others.select(array.dims());
        dims.push(self.axes.len_in(array.dims()));
        (axes_last(&turned, self.axes), dims)
    }
}

#[derive(Clone, Copy)]
enum Total {
    Sum,
    Product,
}

impl Total {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[numbers("x"), numbers("axes").optional().decides_shapes()] })
            .outputs(const { &[numbers("z")] })
            .arguments(&[EXCLUSIVE, REVERSE, AXES])
            .overlap_safe()
            .listed(LISTING)
    }

    fn scan(self, course: Course, x: &View, z: &ViewMut) -> Result {
        let dtype = totalling_dtype(x.dtype, z.dtype);
        let (kernel, of_nothing) = match self {
            Self::Sum => (Scan::sum(dtype), 0),
            Self::Product => (Scan::product(dtype), 1),
        };
        let ((x, dims), (z, _)) = (course.arrange(x), course.arrange(z));
        let (axis, len) = (dims.len() - 1, dims[dims.len() - 1]);
        engine::read_as(&x, &dims, |x| {
            engine::write_as(&z, &dims, |z| {
                if !course.exclusive {
                    return engine::scan(&kernel, x, axis, z);
                }
                engine::scan(&kernel, &x.narrow(axis, 0..len - 1), axis, &z.narrow(axis, 1..len))?;
                engine::fill(Scalar::Signed(of_nothing), &z.index(axis, 0))
            })
        })
    }
}

impl Operator for Total {
    type Plan = Course;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Course> {
        outputs.push(like_x(request));
        Course::of(request, &AXES)
    }

    fn run(&self, &course: &Course, call: &Call) -> Result {
        self.scan(course, &call.inputs[0], &call.outputs[0])
    }
}

struct Gradient(Total);

impl Gradient {
    const INPUTS: &[Operand] = &[floats("x"), numbers("dz"), floats("dz_after_axes").optional()];
    const OUTPUTS: &[Operand] = &[floats("dx"), numbers("daxes").optional()];

    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(Self::INPUTS).outputs(Self::OUTPUTS);
        op.arguments(&[EXCLUSIVE, REVERSE, LISTED_AXES]).listed(LISTING)
    }
}

impl Operator for Gradient {
    /// With the number of the input that is dz.
    type Plan = (Course, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (last, x) = (request.input_count().min(3) - 1, request.input(0));
        check_dz(request.input(last), x.dims())?;
        outputs.extend((0..last).map(|input| Output::like(request.input(input), request.input(input).dtype)));
        Ok((Course::of(request, if last == 2 { &AXES } else { &LISTED_AXES })?, last))
    }

    fn run(&self, &(course, last): &Self::Plan, call: &Call) -> Result {
        let (x, dx) = (&call.inputs[0], &call.outputs[0]);
        let dz = &expanded(&call.inputs[last], x.dims())?;
        match self.0 {
            _ if dx.is_empty() => {}
            Total::Sum => Total::Sum.scan(Course { reverse: !course.reverse, ..course }, dz, dx)?,
            Total::Product => product_gradient(course, x, dz, dx)?,
        }
        call.outputs.get(1).map_or(Ok(()), |daxes| engine::fill(Scalar::Signed(1), daxes))
    }
}

/// Each slope is the product before its element times a sum over what follows it, so nothing is divided.
fn product_gradient(course: Course, x: &View, dz: &View, dx: &ViewMut) -> Result {
    let (factors, mut slopes) =
        (engine::to_vec::<f64>(&course.arrange(x).0)?, engine::to_vec::<f64>(&course.arrange(dz).0)?);
    let len = course.axes.len_in(x.dims());
    engine::for_each_mut(&mut slopes, len, 2 * x.len(), |first, slopes| {
        for (slopes, factors) in slopes.chunks_mut(len).zip(factors[first..].chunks(len)) {
            let (mut after, mut before) = (0.0, 1.0);
            for (slope, factor) in slopes.iter_mut().zip(factors).rev() {
                (*slope, after) = match course.exclusive {
                    true => (after, *slope + factor * after),
                    false => (*slope + after, factor * (*slope + after)),
                };
            }
            for (slope, factor) in slopes.iter_mut().zip(factors) {
                (*slope, before) = (*slope * before, before * factor);
            }
        }
        Ok(())
    })?;
    let dx = course.arrange(dx).0;
    engine::deliver(&slopes, &dx)
}
