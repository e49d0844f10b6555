"""The same bits on any thread count."""

import pytest

from records import RECORDS
from records.dtypes import FLOAT32
from running import assert_none, digest, results

THREAD_COUNTS = (1, 2, 8)
SHAPES = ((1_000_003,), (1009, 1013), (333_337, 3))


def differences(library, case, layouts):
    digests = {}
    for threads in THREAD_COUNTS:
        with library.threads(threads):
            assert library.c.ompGetMaxThreads() == threads
            digests[threads] = digest(results(library, case, layouts))
    return [f"{case} laid out as {layouts}: {digests}"] if len(set(digests.values())) > 1 else []


def test_a_million_elements(library, representative, rng):
    layouts = (("c",), ("f", "c", "c"))
    cases = (case for shape in SHAPES for case in representative.cases(rng, FLOAT32, shape))
    assert_none(differences(library, case, layouts[number % 3 == 2]) for number, case in enumerate(cases))


@pytest.mark.parametrize(
    "name",
    [
        "matmul.matmul",
        "convolution_gradients.conv2d_bp",
        "convolution_gradients.depthwise_conv2d_bp",
        "normalisations.layer_norm_bp",
        "normalisations.batchnorm_bp",
        "softmax.softmax",
        "reductions.Sum",
        "reductions.IndexMin",
        "ordering.sort",
        "ordering.argsort",
        "scattering.scatter_add",
        "scans.cumsum",
        "segments.unsorted_segment_sum",
        "ranking.top_k",
        "resizing.resize_bilinear",
        "losses.softmax_cross_entropy_loss_with_logits_grad",
        "recurrent.gru_bp",
        "lstm.lstmLayer",
        "lstm.lstmLayer_bp",
        "attention.multi_head_dot_product_attention",
        "attention.multi_head_dot_product_attention_bp",
    ],
)
def test_hard_cases(library, name, rng):
    cases = (case for case in RECORDS[name].hard_cases(rng) if sum(array.size for array in case.data) > 20_000)
    assert_none(differences(library, case, ("c",)) for case in cases)
