"""Deeplearning4j and SameDiff learn the digits alike on both backends."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from driver.java import LATEST

BACKENDS = ("stock", "ndops")
MODELS = ("MLP", "LENET", "LSTM", "SameDiff")
STEPS_IN_AN_EPOCH = 22


def on_both(run):
    with ThreadPoolExecutor() as pool:
        return dict(zip(BACKENDS, pool.map(run, BACKENDS), strict=True))


@pytest.fixture(scope="module")
def trained(programs, version):
    """Each backend's findings. Its models are in its programs' folder."""
    built = {backend: programs(backend, version) for backend in BACKENDS}
    return on_both(lambda backend: built[backend].findings("Train", built[backend].folder))


def assert_curves_agree(findings, name):
    """Rounding differs, and training amplifies that, so the bound is tightest at the start."""
    theirs, ours = (np.array(findings[backend][name]) for backend in BACKENDS)
    np.testing.assert_allclose(ours[:5], theirs[:5], rtol=1e-4, err_msg=name)
    by_epoch = [losses.reshape(-1, STEPS_IN_AN_EPOCH).mean(axis=1) for losses in (ours, theirs)]
    np.testing.assert_allclose(*by_epoch, rtol=0.02, err_msg=name)
    assert by_epoch[0][-1] < by_epoch[0][0] / 4, name


def assert_accuracies_agree(findings, model):
    theirs, ours = (findings[backend][f"{model} accuracy"] for backend in BACKENDS)
    assert ours > 0.9 and abs(ours - theirs) <= 0.01


@pytest.mark.parametrize("model", MODELS)
def test_loss_curves_agree(trained, model):
    assert_curves_agree(trained, f"{model} losses")


@pytest.mark.parametrize("model", MODELS)
def test_accuracies_agree(trained, model):
    assert_accuracies_agree(trained, model)


def test_a_model_predicts_the_same_on_the_other_backend(programs, version, trained):
    other = dict(zip(BACKENDS, reversed(BACKENDS), strict=True))
    loaded = on_both(lambda saver: programs(other[saver], version).findings("Predict", programs(saver, version).folder))
    for saver in BACKENDS:
        for model in MODELS:
            before, after = (findings[saver][f"{model} predictions"][2] for findings in (trained, loaded))
            np.testing.assert_allclose(after, before, atol=1e-5, err_msg=f"{model}, saved on {saver}")


def test_convolution_and_attention_in_samediff(programs):
    built = {backend: programs(backend, LATEST) for backend in BACKENDS}
    findings = on_both(lambda backend: built[backend].findings("TrainGraphs"))
    for model in ("convolutional", "transformer"):
        assert_curves_agree(findings, f"{model} losses")
        assert_accuracies_agree(findings, model)
    assert_curves_agree(findings, "attention layers losses")


def test_every_updater(programs):
    built = {backend: programs(backend, LATEST) for backend in BACKENDS}
    findings = on_both(lambda backend: built[backend].findings("TrainWithEachUpdater"))
    assert len(findings["ndops"]) == 10
    for updater in findings["ndops"]:
        assert_curves_agree(findings, updater)


def test_words_that_share_contexts_lie_close_together(programs):
    findings = programs("ndops", LATEST).findings("TrainWords")
    assert len(findings) == 4
    same_topic = np.kron(np.eye(4), np.ones((6, 6))).astype(bool)
    for method, table in findings.items():
        similarities = np.array(table)
        assert similarities[same_topic].min() > similarities[~same_topic].max(), method


@pytest.mark.parametrize(("program", "count"), [("CheckGradients", 3), ("CheckLayers", 47), ("CheckLosses", 31)])
def test_gradients_match_finite_differences(programs, program, count):
    findings = programs("ndops", LATEST).findings(program)
    assert len(findings) == count and [name for name, agrees in findings.items() if not agrees] == []
