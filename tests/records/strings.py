"""String ops."""

from dataclasses import dataclass

import numpy as np

from driver.shape_info import STRING

from .dtypes import INT64
from .expected import exactly
from .model import BadCall, Case, Record, ones, op

WORDS = ("a", "first", "string", "größer", "文字", "x" * 300)


def strings(values):
    return np.array(values, STRING)


@dataclass(frozen=True)
class StringSplit(Record):
    name: str
    # The indices come before the pieces, or are left out.
    outputs: slice
    dtypes = (STRING,)

    @property
    def custom(self):
        return (self.name,)

    def cases(self, rng, dtype, shape):
        if self.outputs.start:
            # Bad calls come from the first case. With more pieces they would include a short buffer, which just grows.
            yield self._case(["two pieces"], " ")
        texts = np.empty(shape, STRING)
        texts.flat[:] = [" ".join(rng.choice(WORDS, rng.integers(1, 5))) for _ in range(texts.size)]
        yield self._case(texts, " ")

    def samples(self, rng, dtype):
        yield from super().samples(rng, dtype)
        if self.outputs.start:
            # libnd4j infers nothing for this op, so its twin's shapes are what can be compared.
            yield from RECORDS[0].cases(rng, dtype, (2,))

    def edge_cases(self, rng, dtype):
        yield self._case(["", ",", ",a", "a,", "a,,b", "none", "nul\0,inside"], ",")
        yield self._case(["a::b", ":::", "::::", "a:b"], "::")
        yield self._case(["一、二、三"], "、")

    def bad_calls(self):
        call, outputs = op(self.name), [ones(2, dtype=INT64), strings([""])][self.outputs]
        yield BadCall("numbers", call, [ones(1), strings(" ")], outputs, ["float32"])
        yield BadCall("an empty delimiter", call, [strings(["a"]), strings("")], outputs, ["empty", '""'])

    def _case(self, texts, delimiter):
        def reference(texts):
            pieces = [
                ((*position, number), piece)
                for position in np.ndindex(texts.shape)
                for number, piece in enumerate(texts[position].split(delimiter))
            ]
            indices = np.array([coordinates for coordinates, _ in pieces], INT64).ravel()
            return [exactly(indices, INT64), exactly(strings([piece for _, piece in pieces]), STRING)][self.outputs]

        return Case(op(self.name), [strings(texts)], reference, [strings(delimiter)])


RECORDS = [StringSplit("compat_string_split", slice(2)), StringSplit("split_string", slice(1, 2))]
