"""The entries of `differences` for the losses, images, compression, word2vec and t-SNE."""

import numpy as np

from records.dtypes import BFLOAT16, FLOAT32, FLOAT64, FLOATS
from records.resizing import AREA, CUBIC, NEAREST

from .maths_differences import close_in_float32, has_nan, refused

_IN_FLOAT32 = "rgb_to_grs hsv_to_rgb adjust_hue adjust_saturation crop_and_resize"


def left_to_chance_by_resize_images(c):
    if not c.is_op("resize_images"):
        return False
    method = c.case.parameters[1] if len(c.case.parameters) > 1 else c.axes[-1]
    is_one_row = c.case.data[0].shape[1] == 1
    return method == CUBIC or (method == NEAREST and c.dtype != FLOAT32) or (method == AREA and is_one_row)


def crops_in_the_images_dtype(c):
    return c.is_op("crop_and_resize") and (c.dtype not in FLOATS or c.case.parameters[1].max() >= len(c.case.data[0]))


def is_out_of_place(c):
    """`test_in_place` compares these as they are meant to be called."""
    is_updated = c.entry.startswith(("encode_", "decode_")) and c.expected is c.case.expected[0]
    return is_updated or (c.is_op("skipgram cbow") and refused(c))


def has_offset_labels(c):
    return (
        c.is_op("softmax_cross_entropy_loss_with_logits_grad") and c.dtype == FLOAT64 and abs(c.ours - c.theirs) < 1e-5
    )


# fmt: off
VALUES = [
    ("Activations, optimisers and gradients of NaN",
     lambda c: c.is_op("absolute_difference_loss_grad hinge_loss_grad") and has_nan(c) and np.isnan(c.ours)),
    ("`mean_pairwssqerr_loss`", lambda c: c.entry.startswith("mean_pairwssqerr") and c.case.data[0].ndim > 2),
    ("`softmax_cross_entropy_loss_with_logits_grad`", has_offset_labels),
    ("Colours and crops in float64", lambda c: c.is_op(_IN_FLOAT32) and close_in_float32(c)),
    ("`draw_bounding_boxes`", lambda c: c.is_op("draw_bounding_boxes") and c.dtype in (FLOAT64, BFLOAT16)),
    ("`resize_images`", left_to_chance_by_resize_images),
    ("`image_resize`", lambda c: c.is_op("image_resize") and c.case.call.arguments.b[0]),
    ("`crop_and_resize`", crops_in_the_images_dtype),
    ("The compression ops", is_out_of_place),
    ("`barnes_edge_forces`", lambda c: c.entry.startswith("barnes") and refused(c) and c.case.inputs[1].size == 0),
    ("`knn_mindistance`", lambda c: c.is_op("knn_mindistance")),
]
# fmt: on
