"""Factors multiply back to their matrix, whatever its rank or scale, and values that are not finite do no harm."""

import numpy as np
import pytest

from driver import Arguments, LibraryError, custom
from records import decompositions

SHAPES = ((1, 1), (2, 2), (6, 6), (9, 4), (4, 9), (40, 40), (75, 70), (66, 80))
BLOCKED_SHAPES = ((257, 257), (300, 65), (65, 300), (72, 500), (9, 200))


def run(library, name, *inputs, **arguments):
    return custom.evaluate(library, name, list(inputs), Arguments(**arguments))


def awkward(rng, shapes=SHAPES):
    for rows, cols in shapes:
        a = rng.normal(size=(rows, cols))
        yield from (a, a * 1e200, a * 1e-200, a * 0, np.ones_like(a), np.eye(rows, cols, 1), np.triu(a))
        yield a * (np.arange(cols) % 3 > 0)
        yield np.repeat(a, 2, 1)[:, :cols]
        yield a[:, :2] @ a[:2, :][: a[:, :2].shape[1]]


def squares(rng):
    return awkward(rng, [shape for shape in SHAPES if shape[0] == shape[1]] + [(80, 80)])


def assert_close(actual, expected, scale=None):
    np.testing.assert_allclose(actual, expected, 0, 1e-11 * (scale or abs(expected).max()))


def assert_orthonormal(*matrices):
    for q in matrices:
        assert_close(q.T @ q, np.eye(q.shape[1]))


def test_lu(library, rng):
    for a in awkward(rng, SHAPES + BLOCKED_SHAPES):
        (factors, order), steps = run(library, "lu", a), min(a.shape)
        assert_close((np.tril(factors, -1) + np.eye(*a.shape))[:, :steps] @ np.triu(factors)[:steps], a[order])
        assert sorted(order) == list(range(len(a)))
        assert abs(np.tril(factors, -1)).max() <= 1


def test_a_large_solution_has_the_same_bits_on_any_number_of_threads(library, rng):
    a, b = rng.normal(size=(300, 300)), rng.normal(size=(300, 70))
    solutions = []
    for threads in (1, 2, 5):
        with library.threads(threads):
            solutions += run(library, "solve", a, b)
    assert_close(a @ solutions[0], b)
    assert len({each.tobytes() for each in solutions}) == 1


@pytest.mark.parametrize("full", [False, True])
def test_qr(library, full, rng):
    for a in awkward(rng, SHAPES + BLOCKED_SHAPES):
        q, r = run(library, "qr", a, b=[full])
        assert_close(q @ np.triu(r), a)
        assert_orthonormal(q)


@pytest.mark.parametrize("full", [0, 1])
def test_svd(library, full, rng):
    for a in awkward(rng):
        s, u, v = run(library, "svd", a, i=[full, 1, 16])
        assert_close(u[:, : len(s)] * s @ v[:, : len(s)].T, a)
        assert_orthonormal(u, v)


def test_least_squares_of_any_rank(library, rng):
    for a in (a for a in awkward(rng) if not np.array_equal(a, np.triu(a))):
        b = rng.normal(size=(len(a), 2))
        assert_close(run(library, "lstsq", a, b)[0], np.linalg.lstsq(a, b)[0])


def test_eigh(library, rng):
    for a in (a + a.T for a in squares(rng)):
        values, vectors = run(library, "eigh", a)
        assert_close(vectors * values @ vectors.T, a)
        assert_orthonormal(vectors)
        assert (np.diff(values) >= 0).all()


def test_eig(library, rng):
    for a in squares(rng):
        values, vectors = (each @ [1, 1j] for each in run(library, "eig", a))
        assert_close(a @ vectors, vectors * values, abs(a).max())
        assert_close(np.linalg.norm(vectors, axis=0), np.ones(len(a)))
        assert_close(values.sum(), np.trace(a), abs(a).max() * len(a))


def test_square_roots_of_singular_and_defective_matrices(library, rng):
    low_rank, turn = rng.normal(size=(6, 2)), np.roll(np.eye(5), 1, 0)
    for a in (np.zeros((3, 3)), low_rank @ low_rank.T, np.eye(4) + np.eye(4, k=-1), np.array([[1.0, 1], [0, 0]]), turn):
        (root,) = run(library, "sqrtm", a)
        assert_close(root @ root, a)


def test_determinants_of_any_rank_and_scale(library):
    for length in (3, 80):
        assert run(library, "matrix_determinant", np.ones((length, length)))[0] == 0
        assert run(library, "log_matrix_determinant", np.ones((length, length)))[0] == -np.inf
    assert run(library, "matrix_determinant", np.diag([1e200, 1e200, 1e-200, 1e-200]))[0] == pytest.approx(1)
    assert run(library, "log_matrix_determinant", np.diag([1e300] * 9))[0] == pytest.approx(9 * np.log(1e300))


def test_a_badly_scaled_matrix_is_not_singular(library):
    a = np.array([[1e-30, 2e-30], [3e30, 1e30]])
    np.testing.assert_allclose(run(library, "matrix_inverse", a)[0], np.linalg.inv(a), 1e-12)


def test_a_refusal_names_the_matrix(library):
    with pytest.raises(LibraryError, match="matrix 1: a is singular"):
        run(library, "matrix_inverse", np.stack([np.eye(3), decompositions.SINGULAR]))


@pytest.mark.parametrize("name", decompositions.NAMES.split())
def test_values_that_are_not_finite(library, name, rng):
    for length in (3, 66):
        case = next(decompositions.sized_calls(name, rng, np.dtype(float), (length, length)))
        for value in (np.nan, np.inf):
            case.inputs[0][1, 0] = value
            try:
                outputs = custom.evaluate(library, name, case.inputs, case.call.arguments)
            except LibraryError as error:
                outputs = error
            assert "definite" in str(outputs) or not np.isfinite(outputs[0]).all() or value == np.inf
            assert "internal error" not in str(outputs)
