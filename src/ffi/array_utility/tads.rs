//! The functions over TADs, which come as the tables of tadOnlyShapeInfo().

use crate::array::{ArrayType, DTypes, Layout, Order, View, shape_info};
use crate::engine;
use crate::error::Result;
use crate::ffi::data_buffer::OpaqueDataBuffer;
use crate::ffi::error::guard_op;
use crate::ffi::legacy::Operand;
use crate::ffi::pointers::shape_words;
use crate::ffi::raw;
use crate::ops::utilities::{self, Tads};
use smallvec::SmallVec;
use std::ffi::{c_int, c_void};

/// The TADs of an empty array are flagged as empty even if they span no axis of length 0.
unsafe fn tad_layout(shape: *const i64) -> Result<Layout> {
    // SAFETY: the exports' contract.
    let mut words = SmallVec::<[i64; 8]>::from_slice(unsafe { shape_words(shape) }?);
    let flags = words.len() - 3;
    words[flags] &= !shape_info::EMPTY;
    Ok(shape_info::decode(&words)?.layout)
}

unsafe fn tads<'a, Access: Clone>(
    name: &'static str,
    array: &View<'a, Access>,
    shape: *const i64,
    offsets: *const i64,
) -> Result<Tads<'a, View<'a, Access>>> {
    // SAFETY: the exports' contract.
    unsafe {
        let layout = tad_layout(shape).map_err(|error| error.within(format_args!("the TADs of {name}")))?;
        let tads = Tads::find(name, array, &layout)?;
        let table = (!offsets.is_null()).then(|| raw::items(offsets, tads.count(), "the table of TAD offsets"));
        Ok(tads.with_table(table.transpose()?))
    }
}

/// Copies TAD indices[i] of x to TAD i of z, for each i below `count`. The TAD arguments come from
/// tadOnlyShapeInfo(). The offsets may be null, and otherwise must agree with the strides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pullRows(
    _extra_pointers: *mut *mut c_void,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    count: i64,
    indices: *const i64,
    x_tad_shape: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape: *const i64,
    z_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    guard_op("pullRows", || unsafe {
        let (x, z) = (Operand::new("x", x, x_shape), Operand::new("z", z, z_shape));
        let x = tads("x", &x.input()?, x_tad_shape, x_tad_offsets)?;
        let z = tads("z", &z.output()?, z_tad_shape, z_tad_offsets)?;
        utilities::pull_rows(&x, raw::items(indices, raw::count("the count", count)?, "the list of indices")?, &z)
    });
}

/// Copies TAD i of x to targets[i], for every TAD. The targets share z_shape, which need only have a TAD's length.
/// The TAD arguments are as for pullRows().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tear(
    _extra_pointers: *mut *mut c_void,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    targets: *mut *mut c_void,
    z_shape: *const i64,
    tad_shape: *const i64,
    tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    guard_op("tear", || unsafe {
        let (x, ty) = (Operand::new("x", x, x_shape), raw::described("the targets", z_shape)?);
        let x = tads("x", &x.input()?, tad_shape, tad_offsets)?;
        let targets = raw::items(targets, if x.are_empty() { 0 } else { x.count() }, "the list of targets")?;
        utilities::tear(&x, &raw::each(targets, |index, data| raw::output(format_args!("target {index}"), data, &ty))?)
    });
}

/// In each of `count` arrays, swaps TAD r with TAD map[r] for r = 0, 1 and so on, except where map[r] is negative.
/// All must have as many TADs as the map has entries. Those of a vector are its elements; for other arrays, the TAD
/// arguments are as for pullRows().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shuffle(
    _extra_pointers: *mut *mut c_void,
    x: *mut *mut c_void,
    x_shapes: *mut *mut c_void,
    _x_device: *mut *mut c_void,
    _x_device_shapes: *mut *mut c_void,
    _z: *mut *mut c_void,
    _z_shapes: *mut *mut c_void,
    _z_device: *mut *mut c_void,
    _z_device_shapes: *mut *mut c_void,
    count: c_int,
    map: *const c_int,
    tad_shapes: *mut *mut c_void,
    tad_offsets: *mut *mut c_void,
) {
    // SAFETY: the exports' contract.
    guard_op("shuffle", || unsafe {
        let decode = |index: usize, data| {
            let entry = |list, name| raw::pointers(list, count, name).map(|list| list[index].cast_const().cast());
            let x = raw::output("x", data, &raw::described("x", entry(x_shapes, "the shape infos")?)?)?;
            if x.rank() == 1 {
                return Tads::find("x", &x, &Layout::dense(&[], Order::C)?);
            }
            tads("x", &x, entry(tad_shapes, "the TAD shape infos")?, entry(tad_offsets, "the TAD offsets")?)
        };
        let arrays = raw::each(raw::pointers(x, count, "the arrays")?, |index, data| {
            decode(index, data).map_err(|error| error.within(format_args!("array {index}")))
        })?;
        let Some(first) = arrays.first().filter(|_| !arrays.iter().all(Tads::are_empty)) else { return Ok(()) };
        utilities::shuffle(&arrays, raw::items(map, first.count(), "the map")?)
    });
}

/// The offsets of the TADs that the first `count` indices choose.
unsafe fn chosen_offsets(table: *const i64, indices: &View, count: usize) -> Result<Vec<i64>> {
    DTypes::INTEGERS.check("the list of indices", indices.dtype)?;
    ensure!(count <= indices.len(), "the count is {count}; there are only {} indices", indices.len());
    let mut chosen = engine::to_vec::<i64>(indices)?;
    chosen.truncate(count);
    for entry in &mut chosen {
        let index = raw::count("an index", *entry)?;
        // SAFETY: the caller's table has an offset for each index.
        *entry = unsafe { raw::items(table, index + 1, "the table of x's offsets") }?[index];
    }
    Ok(chosen)
}

/// For i = 0, 1 and so on below `count`, updates TAD indices[i] of x from TAD i of y. The shape infos and offsets
/// are those of the TADs. As x's own shape is not given, an index beyond its TADs cannot be detected.
/// `op` is 0 for x + y, 1 x - y, 2 x * y, 3 x / y, 4 y - x, 5 y / x, or 6 y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scatterUpdate(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    count: c_int,
    x: *mut c_void,
    x_tad_shape: *const i64,
    x_tad_offsets: *const i64,
    _x_device: *mut c_void,
    _x_device_tad_shape: *const i64,
    _x_device_tad_offsets: *const i64,
    y: *const c_void,
    y_tad_shape: *const i64,
    y_tad_offsets: *const i64,
    _y_device: *mut c_void,
    _y_device_tad_shape: *const i64,
    _y_device_tad_offsets: *const i64,
    indices: *const c_void,
    indices_shape: *const i64,
    _indices_device: *mut c_void,
    _indices_device_shape: *const i64,
) {
    // SAFETY: the exports' contract. Distinct offsets in x's table are those of disjoint TADs.
    guard_op("scatterUpdate", || unsafe {
        let count = raw::count("the count", count.into())?;
        let x = raw::output("x", x, &raw::described("the TADs of x", x_tad_shape)?)?;
        let y = raw::input("y", y, &raw::described("the TADs of y", y_tad_shape)?)?;
        let indices = raw::input("the indices", indices, &raw::described("the indices", indices_shape)?)?;
        let x_offsets = chosen_offsets(x_tad_offsets, &indices, count)?;
        let y_offsets = raw::items(y_tad_offsets, count, "the table of y's offsets")?;
        let target = |index: usize| moved(x.as_input(), x_offsets[index]).writable().expect("the layout is x's");
        utilities::scatter_update(op, count, &target, &|index| moved(&y, y_offsets[index]))
    });
}

/// The same TAD, `offset` elements further on.
unsafe fn moved<'a>(tad: &View<'a>, offset: i64) -> View<'a> {
    let data = tad.data().wrapping_offset((offset as isize).wrapping_mul(tad.dtype.size() as isize));
    // SAFETY: the caller's tables hold the offsets of live TADs.
    unsafe { View::from_raw(data, ArrayType::clone(tad)) }.expect("a live TAD is not at address 0")
}
