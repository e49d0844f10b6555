"""String ops."""

import numpy as np

from driver.shape_info import STRING

from .dtypes import INT64
from .expected import exactly
from .model import BadCall, Case, Record, ones, op

SPLIT = op("compat_string_split")
WORDS = ("a", "first", "string", "größer", "文字", "x" * 300)


def strings(values):
    return np.array(values, STRING)


def split(texts, delimiter):
    def reference(texts):
        pieces = [
            ((*position, number), piece)
            for position in np.ndindex(texts.shape)
            for number, piece in enumerate(texts[position].split(delimiter))
        ]
        indices = np.array([coordinates for coordinates, _ in pieces], INT64).ravel()
        return [exactly(indices, INT64), exactly(strings([piece for _, piece in pieces]), STRING)]

    return Case(SPLIT, [strings(texts)], reference, [strings(delimiter)])


class StringSplit(Record):
    name = "compat_string_split"
    custom = ("compat_string_split",)
    dtypes = (STRING,)

    def cases(self, rng, dtype, shape):
        texts = np.empty(shape, STRING)
        texts.flat[:] = [" ".join(rng.choice(WORDS, rng.integers(1, 5))) for _ in range(texts.size)]
        yield split(texts, " ")

    def edge_cases(self, rng, dtype):
        yield split(["", ",", ",a", "a,", "a,,b", "none", "nul\0,inside"], ",")
        yield split(["a::b", ":::", "::::", "a:b"], "::")
        yield split(["一、二、三"], "、")

    def bad_calls(self):
        outputs = [ones(2, dtype=INT64), strings([""])]
        yield BadCall("numbers", SPLIT, [ones(1), strings(" ")], outputs, ["float32"])
        yield BadCall("an empty delimiter", SPLIT, [strings(["a"]), strings("")], outputs, ["empty", '""'])


RECORDS = [StringSplit()]
