"""Generators and the numbered random ops on both libraries."""

import itertools
import re

import numpy as np
import pytest

from driver import random
from isolation import on_both
from random_cases import FORMS, NODE, ROOT, assert_agree, input_values, run
from records.dtypes import FLOAT32, FLOATS, HALVES

KINDS = ("Float", "Double", "Int", "Long")


def single_draws(library, root, node):
    c, generator = library.c, random.Generator(library, root, node)
    positions = (0, 1, 2, 1000, -1, 2**31, 2**32 + 5, 2**63 - 1, *range(50, 70))
    found = [
        getattr(c, f"getRandomGeneratorRelative{kind}")(generator.handle, at) for kind in KINDS for at in positions
    ]
    found += [(getattr(c, f"getRandomGeneratorNext{kind}")(generator.handle), generator.state) for kind in KINDS * 5]
    for reseed in (c.refreshBuffer, c.reSeedBuffer):
        reseed(None, root + 1, generator.handle)
        found.append(generator.state)
    seeded = c.initRandom(None, root, 0, None)
    found.append((c.getRandomGeneratorRootState(seeded), c.getRandomGeneratorNodeState(seeded)))
    c.destroyRandom(seeded)
    return found


def test_single_draws_and_states(library, libnd4j):
    for item, ours, theirs in on_both(library, libnd4j, single_draws, [(ROOT, NODE), (119, 0), (-5, 1)]):
        assert ours == theirs, item


@pytest.mark.parametrize("name", FORMS)
def test_ops(library, libnd4j, name):
    def drawn(library, shape, dtype, layout):
        z, state = run(library, form, shape, dtype, layout)
        return np.array(z.array), state

    form = FORMS[name]
    # libnd4j rounds every step of a formula in a half type.
    dtypes = [dtype for dtype in FLOATS if dtype not in HALVES or (form.exact and name != "choice")]
    items = list(itertools.product([(2,), (4, 5), (37, 271)], dtypes, ["c", "f"]))
    # It walks normal and binomial draws by their element-wise stride, and truncated ones as if that were 1.
    strided = [] if form.number == 11 else ["every other"] if "z" in form.inputs else ["every other", "padded rows"]
    items += itertools.product([(9, 11)], [FLOAT32], strided)
    for (shape, dtype, _), (ours, our_state), (theirs, their_state) in on_both(library, libnd4j, drawn, items):
        if name == "poisson function":
            # libnd4j gives the chance of a count below 0 as 1.
            x = input_values("x", shape, dtype)
            theirs[(x > 0) & (x < 1)] -= 1
        assert_agree(form, dtype, ours, theirs)
        assert our_state == their_state


def test_listed_ops(library, libnd4j):
    ours, theirs = (re.search(rb">>20 .*?>>", each.c.getAllOperations())[0] for each in (library, libnd4j))
    assert ours == theirs
