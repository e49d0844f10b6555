//! The exports that the targets call, as `ndops.h` declares them.

use std::ffi::{c_char, c_int, c_void};

pub type Handle = *mut c_void;
pub type ShapeInfo = *const i64;

unsafe extern "C" {
    pub safe fn lastErrorMessage() -> *const c_char;
    pub safe fn getAllCustomOps() -> *const c_char;

    pub fn ndops_array_delete(array: Handle);

    pub fn ndops_npy_decode(bytes: *const u8, size: i64) -> Handle;
    pub fn ndops_npy_encode(array: Handle, bytes: *mut u8, capacity: i64) -> i64;
    pub fn ndops_npz_open(path: *const c_char) -> Handle;
    pub fn ndops_npz_count(archive: Handle) -> c_int;
    pub fn ndops_npz_name(archive: Handle, index: c_int) -> *const c_char;
    pub fn ndops_npz_load(archive: Handle, name: *const c_char) -> Handle;
    pub fn ndops_npz_close(archive: Handle);

    pub fn ndops_graph_load_onnx(path: *const c_char) -> Handle;
    pub fn ndops_graph_delete(graph: Handle);
    pub fn ndops_graph_compile(graph: Handle) -> Handle;
    pub fn ndops_graph_delete_compiled(compiled: Handle);
    pub fn ndops_graph_run(
        compiled: Handle,
        inputs: *const Handle,
        count: c_int,
        results: *mut Handle,
        capacity: c_int,
    ) -> c_int;

    pub fn dbCreateExternalDataBuffer(elements: i64, dtype: c_int, data: *mut u8, device_data: Handle) -> Handle;
    pub fn deleteDataBuffer(buffer: Handle);
    pub fn tadOnlyShapeInfo(shape: ShapeInfo, axes: *const c_int, axis_count: c_int) -> Handle;
    pub fn deleteTadPack(pack: Handle);
    pub fn execPairwiseTransform(
        extra_pointers: Handle,
        op: c_int,
        x: Handle,
        x_shape: ShapeInfo,
        x_device_shape: ShapeInfo,
        y: Handle,
        y_shape: ShapeInfo,
        y_device_shape: ShapeInfo,
        z: Handle,
        z_shape: ShapeInfo,
        z_device_shape: ShapeInfo,
        extra_params: Handle,
    );
    pub fn execReduceSame2(
        extra_pointers: Handle,
        op: c_int,
        x: Handle,
        x_shape: ShapeInfo,
        x_device_shape: ShapeInfo,
        extra_params: Handle,
        z: Handle,
        z_shape: ShapeInfo,
        z_device_shape: ShapeInfo,
        axes: Handle,
        axes_shape: ShapeInfo,
        axes_device_shape: ShapeInfo,
    );

    pub safe fn createGraphContext(node: c_int) -> Handle;
    pub fn deleteGraphContext(context: Handle);
    pub fn setGraphContextInputArray(
        context: Handle,
        index: c_int,
        data: *mut u8,
        shape: ShapeInfo,
        device_data: Handle,
        device_shape: Handle,
    );
    pub fn setGraphContextOutputArray(
        context: Handle,
        index: c_int,
        data: *mut u8,
        shape: ShapeInfo,
        device_data: Handle,
        device_shape: Handle,
    );
    pub fn setGraphContextTArguments(context: Handle, arguments: *const f64, count: c_int);
    pub fn setGraphContextIArguments(context: Handle, arguments: *const i64, count: c_int);
    pub fn setGraphContextBArguments(context: Handle, arguments: *const bool, count: c_int);
    pub fn setGraphContextDArguments(context: Handle, arguments: *const c_int, count: c_int);
    pub fn execCustomOp2(extra_pointers: Handle, hash: i64, context: Handle) -> c_int;
    pub fn calculateOutputShapes2(
        extra_pointers: Handle,
        hash: i64,
        inputs: *const *mut u8,
        input_shapes: *const ShapeInfo,
        input_count: c_int,
        t_args: *const f64,
        t_count: c_int,
        i_args: *const i64,
        i_count: c_int,
        b_args: *const bool,
        b_count: c_int,
        d_args: *const c_int,
        d_count: c_int,
    ) -> Handle;
    pub fn getShapeListSize(shapes: Handle) -> i64;
    pub fn getShape(shapes: Handle, index: i64) -> ShapeInfo;
    pub fn deleteShapeList(shapes: Handle);
}
