//! Non-max suppression for each image and class, with results whose shapes do not depend on the scores.

use super::suppression::{OVERLAP_THRESHOLD, SCORE_THRESHOLD, intersection_over_union, like_scores, survivors};
use crate::array::{DType, DTypes, Dims, Order, View, try_vec};
use crate::engine::{deliver, read_as, to_vec};
use crate::error::Result;
use crate::ops::arguments::length;
use crate::ops::custom::{Argument, Call, Cost, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::results::checked_output;

const MAX_PER_CLASS: Argument = Argument::int("max_per_class", &[Source::Int(0)]).or(0.0);
const CENTRED: Argument = Argument::flag("centred", &[Source::Bool(0)]);
const OVERLAP: Argument = Argument { sources: &[Source::Float(0)], ..OVERLAP_THRESHOLD };
const SCORE: Argument = Argument { sources: &[Source::Float(1)], ..SCORE_THRESHOLD };

pub const OPS: &[Op] = &[Op::new(
    "non_max_suppression_padded",
    "For boxes [images, n, 4] and scores [images, classes, n], rows of an image, a class and a box, and the number \
     picked in each image. For boxes [n, 4] and scores [n], just the boxes' numbers. A box is two corners, or a centre \
     and two sides. It is dropped unless its score is above the threshold, or if it overlaps a better one by more than \
     the other. Each image has max_per_class rows for each class, or n if that is 0. Those left over repeat its lowest \
     pick, or its first box if that scores no higher.",
    &Detect,
)
.cost(Cost::Quadratic)
.inputs(&[floats("boxes"), floats("scores")])
.outputs(&[Operand::new("indices", DTypes::INDICES), Operand::new("counts", DTypes::INDICES)])
.arguments(&[MAX_PER_CLASS, OVERLAP, SCORE, CENTRED])
.overlap_safe()];

struct Detect;

struct Plan {
    /// Images, classes and boxes.
    dims: [usize; 3],
    per_class: usize,
    most_overlap: f64,
    floor: f64,
    centred: bool,
}

impl Plan {
    /// Adds an image's rows of a class and a box, and says how many are picks.
    fn detect(&self, boxes: &View, scores: &View, mut add: impl FnMut([i64; 2])) -> Result<i64> {
        let mut corners = to_vec::<f64>(boxes)?;
        let corners = corners.as_chunks_mut().0;
        for corners @ &mut [x, y, width, height] in corners.iter_mut().filter(|_| self.centred) {
            *corners = [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0];
        }
        let apart = |a: usize, b: usize| {
            let overlap = intersection_over_union(&corners[a], &corners[b]);
            overlap <= self.most_overlap || overlap.is_nan()
        };
        let (all, [_, classes, len]) = (to_vec::<f64>(scores)?, self.dims);
        let (mut count, mut lowest) = (0, (all.first().copied(), [0, 0]));
        for class in 0..classes {
            for pick in survivors(&scores.index(0, class), self.per_class, |score| score > self.floor, apart)? {
                let found = (Some(all[class * len + pick as usize]), [class as i64, pick]);
                add(found.1);
                (count, lowest) = (count + 1, if found.0 < lowest.0 { found } else { lowest });
            }
        }
        (count..classes * self.per_class).for_each(|_| add(lowest.1));
        Ok(count as i64)
    }
}

impl Operator for Detect {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (boxes, scores) = (request.input(0), request.input(1));
        let dims @ [images, classes, len] = match *scores.dims() {
            [len] if boxes.has_dims(&[len, 4]) => [1, 1, len],
            [images, classes, len] if boxes.has_dims(&[images, len, 4]) => [images, classes, len],
            _ => bail!(
                "boxes has shape {:?} and scores {:?}; they must be [n, 4] and [n], or [images, n, 4] and \
                 [images, classes, n]",
                boxes.dims(),
                scores.dims()
            ),
        };
        let (asked, most_overlap) =
            (length(MAX_PER_CLASS.name, request.int(&MAX_PER_CLASS)?)?, request.float(&OVERLAP)?);
        ensure!((0.0..=1.0).contains(&most_overlap), "overlap_threshold is {most_overlap}; it must be from 0 to 1");
        let per_class = if asked == 0 { len } else { asked };
        let rows = images.saturating_mul(classes).saturating_mul(per_class);
        let shape = Dims::from_slice(&[rows, 3][..if scores.rank() == 1 { 1 } else { 2 }]);
        outputs.extend([checked_output(DType::I64, shape, Order::C)?, Output::vector(DType::I64, images)]);
        let floor = like_scores(request.float(&SCORE)?, scores.dtype);
        Ok(Plan { dims, per_class, most_overlap, floor, centred: request.flag(&CENTRED)? })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let ([images, _, len], skipped) = (plan.dims, if call.inputs[1].rank() == 1 { 2 } else { 0 });
        let (mut rows, mut counts) = (try_vec(call.outputs[0].len())?, try_vec(images)?);
        let (boxes, scores) = (call.inputs[0].with_unit_axes(&[images, len, 4]), &call.inputs[1]);
        read_as(scores, &plan.dims, |scores| {
            for image in 0..images {
                let add = |[class, pick]: [i64; 2]| rows.extend_from_slice(&[image as i64, class, pick][skipped..]);
                counts.push(plan.detect(&boxes.index(0, image), &scores.index(0, image), add)?);
            }
            Ok(())
        })?;
        deliver(&rows, &call.outputs[0])?;
        deliver(&counts, &call.outputs[1])
    }
}
