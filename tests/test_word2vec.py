"""skipgram and cbow as Deeplearning4j calls them: in place, with one array in two places, from many threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from driver import Arguments, LibraryError, custom
from records.dtypes import FLOAT32, INT8, INT32
from records.word2vec import NO_INTEGERS, Round, case, draw_round
from running import wrong_values

pytestmark = pytest.mark.parametrize("name", ["skipgram", "cbow"])


def run_in_place(library, name, r, arguments):
    custom.prepare(library, name, r.operands(name), r.operands(name), arguments, inplace=True).run()


def test_only_an_array_that_is_not_written_may_be_passed_twice(library, rng, name):
    r = draw_round(rng, FLOAT32, (3,), 5)
    r = replace(r, positive=r.target)
    good = case(name, r, 2)
    assert good.expected
    run_in_place(library, name, r, good.call.arguments)
    assert not wrong_values(good, r.operands(name))
    with pytest.raises(LibraryError, match="overlap"):
        run_in_place(library, name, replace(r, syn1=r.syn0), good.call.arguments)


def test_threads_that_share_tables_bring_words_of_one_topic_together(library, rng, name):
    words, topic, width, batch = 20, 10, 16, 500
    syn0, syn1_neg = rng.uniform(-0.03, 0.03, (words, width)).astype(FLOAT32), np.zeros((words, width), FLOAT32)
    sigmoid, nothing = 1 / (1 + np.exp(-np.linspace(-6, 6, 1000, dtype=FLOAT32))), np.zeros(0, FLOAT32)

    def train(rng):
        sentences = (rng.integers(0, topic, (batch, 4)) + topic * rng.integers(0, 2, (batch, 1))).astype(INT32)
        examples = (
            sentences[:, 0].copy(),
            sentences[:, 1].copy(),
            sentences[:, 2:].copy(),
            NO_INTEGERS,
            np.zeros(0, INT8),
        )
        tables = syn0, nothing, syn1_neg, sigmoid, np.arange(words, dtype=FLOAT32)
        r = Round(*examples, *tables, np.array(0.05), rng.integers(0, 2**40, batch), NO_INTEGERS, NO_INTEGERS)
        run_in_place(library, name, r, Arguments(i=[4, 3]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(train, rng.spawn(8)))
    directions = syn0 / np.linalg.norm(syn0, axis=1, keepdims=True)
    cosines, alike = directions @ directions.T, np.equal.outer(*[np.arange(words) // topic] * 2)
    assert cosines[alike].min() > cosines[~alike].max() + 0.3
