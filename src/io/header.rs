//! The header of an npy file: a magic string, a version, a length, and a Python dictionary.

use super::failure;
use super::literal::Literal;
use crate::array::{ArrayType, DType, Dims, Layout, MAX_RANK, Order};
use crate::error::Result;
use std::io::{ErrorKind, Read};

const MAGIC: &[u8; 6] = b"\x93NUMPY";

/// The most that version 1 can hold. Only structured dtypes need more.
const MAX_TEXT: usize = u16::MAX as usize;

/// NumPy starts the data on a multiple of this.
const ALIGNMENT: usize = 64;

/// NumPy leaves room for the outermost length to grow to this many digits.
const GROWTH_DIGITS: usize = 21;

const NATIVE: char = if cfg!(target_endian = "little") { '<' } else { '>' };
const FOREIGN: char = if cfg!(target_endian = "little") { '>' } else { '<' };

const TYPE_STRINGS: [(DType, &str); 12] = [
    (DType::Bool, "b1"),
    (DType::I8, "i1"),
    (DType::I16, "i2"),
    (DType::I32, "i4"),
    (DType::I64, "i8"),
    (DType::U8, "u1"),
    (DType::U16, "u2"),
    (DType::U32, "u4"),
    (DType::U64, "u8"),
    (DType::F16, "f2"),
    (DType::F32, "f4"),
    (DType::F64, "f8"),
];

pub struct Header {
    /// Gapless, in c or f order.
    pub ty: ArrayType,
    /// The data is not in this machine's byte order.
    pub is_swapped: bool,
    /// The bytes before the data.
    pub size: usize,
}

impl Header {
    /// Reads up to the data and no further.
    pub fn read(source: &mut impl Read) -> Result<Self> {
        let mut fill = |bytes: &mut [u8]| {
            source.read_exact(bytes).map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => error!("it is truncated: it ends inside the npy header"),
                _ => failure(error),
            })
        };
        let (mut magic, mut version, mut length) = ([0; MAGIC.len()], [0; 2], [0; 4]);
        fill(&mut magic)?;
        ensure!(!magic.starts_with(b"PK"), "it is a zip archive, such as an npz file, not an npy file");
        ensure!(
            &magic == MAGIC,
            "it is not an npy file: it starts with \"{}\", not \"\\x93NUMPY\"",
            magic.escape_ascii()
        );
        fill(&mut version)?;
        let length_bytes = match version {
            [1, 0] => 2,
            [2 | 3, 0] => 4,
            [major, minor] => bail!("the npy version is {major}.{minor}; it must be 1.0, 2.0 or 3.0"),
        };
        fill(&mut length[..length_bytes])?;
        let length = u32::from_le_bytes(length) as usize;
        ensure!(length <= MAX_TEXT, "the header claims to be {length} bytes long; the limit is {MAX_TEXT}");
        let mut text = vec![0; length];
        fill(&mut text)?;
        let (ty, is_swapped) = parse(Literal(&text))?;
        Ok(Self { ty, is_swapped, size: MAGIC.len() + version.len() + length_bytes + length })
    }

    pub fn data_bytes(&self) -> usize {
        self.ty.len() * self.ty.dtype.size()
    }

    /// Refuses a header that claims more data than follows it in a source of `size` bytes.
    pub fn check_fits(&self, size: u64) -> Result {
        let (ty, needed, held) = (&self.ty, self.data_bytes(), size.saturating_sub(self.size as u64));
        ensure!(
            needed as u64 <= held,
            "it is truncated: {} of shape {:?} needs {needed} bytes, but {held} follow the header",
            ty.dtype,
            ty.dims()
        );
        Ok(())
    }

    /// Puts data that follows this header into this machine's byte order.
    pub fn make_data_native(&self, data: &mut [u8]) {
        fn reverse_each<const SIZE: usize>(data: &mut [u8]) {
            data.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|element| element.reverse());
        }
        match self.ty.dtype.size() {
            2 if self.is_swapped => reverse_each::<2>(data),
            4 if self.is_swapped => reverse_each::<4>(data),
            8 if self.is_swapped => reverse_each::<8>(data),
            _ => {}
        }
    }

    /// As [`Self::make_data_native`] for a whole image, whose header then says so.
    pub fn make_image_native(&self, image: &mut [u8]) {
        let (header, data) = image.split_at_mut(self.size);
        self.make_data_native(&mut data[..self.data_bytes()]);
        // The text holds one such mark, but the length before it may look like another.
        if let Some(mark) = header.iter_mut().rfind(|byte| self.is_swapped && **byte == FOREIGN as u8) {
            *mark = NATIVE as u8;
        }
    }

    /// The order in which an array is saved: f only if that is how its memory lies.
    pub fn order_for(ty: &ArrayType) -> Order {
        if !ty.is_empty() && ty.is_dense() && ty.even_stride(Order::C).is_none() { Order::F } else { Order::C }
    }

    /// The header that NumPy would write for such an array.
    pub fn encode(ty: &ArrayType) -> Result<Vec<u8>> {
        let Some((_, type_string)) = TYPE_STRINGS.iter().find(|(dtype, _)| *dtype == ty.dtype) else {
            let advice = if ty.dtype.is_float() { "; cast it to float32, which loses nothing" } else { "" };
            bail!("the dtype is {}, which cannot be saved as npy{advice}", ty.dtype)
        };
        let byte_order = if ty.dtype.size() == 1 { '|' } else { NATIVE };
        let lengths: Vec<_> = ty.dims().iter().map(usize::to_string).collect();
        let shape = lengths.join(", ") + if lengths.len() == 1 { "," } else { "" };
        let (is_fortran, outermost) = match Self::order_for(ty) {
            Order::C => ("False", lengths.first()),
            Order::F => ("True", lengths.last()),
        };
        let text =
            format!("{{'descr': '{byte_order}{type_string}', 'fortran_order': {is_fortran}, 'shape': ({shape}), }}");

        let mut header = [&MAGIC[..], &[1, 0]].concat();
        let prefix = header.len() + size_of::<u16>();
        let unpadded = prefix + text.len() + outermost.map_or(0, |digits| GROWTH_DIGITS - digits.len()) + "\n".len();
        let size = (unpadded + 1).next_multiple_of(ALIGNMENT);
        header.extend(((size - prefix) as u16).to_le_bytes().into_iter().chain(text.bytes()));
        header.resize(size - 1, b' ');
        header.push(b'\n');
        Ok(header)
    }
}

fn parse(mut text: Literal) -> Result<(ArrayType, bool)> {
    let (mut descr, mut is_fortran, mut dims) = (None, None, None);
    text.sequence("{", "}", |text| {
        let key = text.string()?;
        text.expect(":")?;
        match key {
            "descr" => descr = Some(parse_dtype(text)?),
            "fortran_order" => is_fortran = Some(text.bool()?),
            "shape" => dims = Some(parse_shape(text)?),
            _ => bail!("the header has the key '{key:.40}'; it must have only descr, fortran_order and shape"),
        }
        Ok(())
    })?;
    text.expect_end()?;
    let missing = |key: &'static str| move || error!("the header has no key '{key}'");
    let (dtype, is_swapped) = descr.ok_or_else(missing("descr"))?;
    let order = if is_fortran.ok_or_else(missing("fortran_order"))? { Order::F } else { Order::C };
    Ok((ArrayType { dtype, layout: Layout::dense(&dims.ok_or_else(missing("shape"))?, order)? }, is_swapped))
}

fn parse_shape(text: &mut Literal) -> Result<Dims> {
    let mut dims = Dims::new();
    text.sequence("(", ")", |text| {
        ensure!(dims.len() < MAX_RANK, "the shape has more than {MAX_RANK} axes, the highest rank");
        dims.push(text.length()?);
        Ok(())
    })?;
    Ok(dims)
}

/// The dtype, and whether its bytes are swapped.
fn parse_dtype(text: &mut Literal) -> Result<(DType, bool)> {
    ensure!(!text.accept("[") && !text.accept("("), "the dtype is structured; only numbers and bool can be loaded");
    let descr = text.string()?;
    let type_string = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    if let Some(&(dtype, _)) = TYPE_STRINGS.iter().find(|(_, known)| *known == type_string) {
        return Ok((dtype, descr.starts_with(FOREIGN) && dtype.size() > 1));
    }
    let kind = match type_string.chars().next() {
        Some('O') => "holds pickled Python objects",
        Some('c') => "is complex",
        Some('S' | 'U' | 'a') => "holds strings",
        Some('M' | 'm') => "holds dates or times",
        Some('V') => "holds raw bytes",
        Some('f') => "is a float of another size than 2, 4 or 8 bytes",
        _ => "is unknown",
    };
    bail!("the dtype '{descr:.40}' {kind}; only integers, floats and bool can be loaded")
}
