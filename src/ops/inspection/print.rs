//! Ops that print to the standard output, for debugging.

use super::ANY_X;
use crate::array::strings::Strings;
use crate::array::try_vec;
use crate::ops::operands::values;
use crate::ops::shape::prelude::*;
use std::io::{self, BufWriter, Write};

pub const OPS: &[Op] = &[
    Print(elements)
        .op("print_variable", "Prints the elements of x to the standard output, after any message, and gives 0."),
    Print(place)
        .op("print_affinity", "Prints where x lies in memory to the standard output, after any message, and gives 0."),
];

fn texts(array: &View) -> Result<Vec<String>> {
    let (strings, mut texts) = (Strings::read(array)?, try_vec(array.len())?);
    strings.iter().try_for_each(|bytes| decode(bytes, array.dtype).map(|text| texts.push(text)))?;
    Ok(texts)
}

/// What is not a character becomes the replacement character.
fn decode(bytes: &[u8], dtype: DType) -> Result<String> {
    const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
    let mut text = String::new();
    text.try_reserve_exact(bytes.len() * REPLACEMENT.len_utf8())
        .map_err(|_| error!("cannot allocate a text of {} bytes", bytes.len()))?;
    match dtype {
        DType::Utf8 => text.extend(
            bytes
                .utf8_chunks()
                .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().first().map(|_| REPLACEMENT))),
        ),
        DType::Utf16 => {
            let units = bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes);
            text.extend(char::decode_utf16(units).map(|decoded| decoded.unwrap_or(REPLACEMENT)));
        }
        _ => {
            let units = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes);
            text.extend(units.map(|unit| char::from_u32(unit).unwrap_or(REPLACEMENT)));
        }
    }
    Ok(text)
}

fn elements(x: &View, texts: &[String], out: &mut dyn Write) -> io::Result<()> {
    if x.is_empty() {
        return write!(out, "empty {:?}", x.dims());
    }
    let brackets_at = |position: usize| {
        let sizes = (0..x.rank()).rev().map(|axis| x.dims()[axis..].iter().product());
        sizes.take_while(|&size| position.is_multiple_of(size)).count()
    };
    let mut scalars = x.scalars();
    for position in 0..x.len() {
        write!(out, "{}{}", if position > 0 { ", " } else { "" }, "[".repeat(brackets_at(position)))?;
        match texts.get(position).ok_or_else(|| scalars.next().unwrap_or(ZERO)) {
            Ok(text) => write!(out, "{text:?}"),
            Err(Scalar::Float(value)) if x.dtype == DType::F64 => write!(out, "{value:?}"),
            Err(Scalar::Float(value)) => write!(out, "{:?}", value as f32),
            Err(value) if x.dtype == DType::Bool => write!(out, "{}", value.to::<u8>() != 0),
            Err(value) => write!(out, "{value}"),
        }?;
        write!(out, "{}", "]".repeat(brackets_at(position + 1)))?;
    }
    Ok(())
}

fn place(x: &View, _: &[String], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{} {:?} with strides {:?}, in host memory at {:p}", x.dtype, x.dims(), x.strides(), x.data())
}

/// Holds what describes x, given its strings if it has any.
struct Print(fn(&View, &[String], &mut dyn Write) -> io::Result<()>);

impl Print {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .nature(Nature::Unrepeatable)
            .inputs(const { &[ANY_X, Operand::new("message", DTypes::STRINGS).optional()] })
            .outputs(const { &[values("z")] })
            .overlap_safe()
            .listed(Listing::IN_PLACE)
    }
}

impl Operator for Print {
    type Plan = ();

    fn plan(&self, _: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(DType::I32));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, messages) = (&call.inputs[0], call.inputs.get(1).map_or(Ok(Vec::new()), texts)?);
        let strings = if x.dtype.is_string() { texts(x)? } else { Vec::new() };
        let print = |out: &mut dyn Write| {
            messages.iter().try_for_each(|message| write!(out, "{message}: "))?;
            self.0(x, &strings, out)?;
            writeln!(out)?;
            out.flush()
        };
        print(&mut BufWriter::new(io::stdout().lock())).map_err(|error| error!("cannot print: {error}"))?;
        engine::fill(ZERO, &call.outputs[0])
    }
}
