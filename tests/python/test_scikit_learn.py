"""Estimators that dispatch through the Array API standard, on the digits."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sklearn
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

import ndops

DIGITS = Path(__file__).parents[2] / "examples/data/digits.csv"
PCA_RESULTS = ["components_", "explained_variance_ratio_", "singular_values_", "mean_", "transform", "score_samples"]
LDA_RESULTS = ["coef_", "intercept_", "means_", "priors_", "predict", "predict_proba", "predict_log_proba"]
# Each with the attributes and methods to compare.
ESTIMATORS = {
    "PCA by SVD": (PCA(10, svd_solver="full"), PCA_RESULTS),
    "PCA by eigenvectors": (PCA(10, svd_solver="covariance_eigh"), PCA_RESULTS),
    "PCA to a share of the variance": (PCA(0.8, svd_solver="full", whiten=True), PCA_RESULTS),
    "randomised PCA": (PCA(5, svd_solver="randomized", power_iteration_normalizer="QR", random_state=0), PCA_RESULTS),
    "Ridge": (Ridge(solver="svd"), ["coef_", "predict"]),
    "LDA": (LinearDiscriminantAnalysis(), LDA_RESULTS),
}


@pytest.fixture(scope="module")
def dispatching_process():
    """SciPy reads the variable as it is imported, which this process has already done."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCIPY_ARRAY_API", "1")
        patch.setenv("NDOPS_FALLBACK", "error")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            yield process


def results(estimator, names, x, y):
    fitted = sklearn.clone(estimator).fit(x, y)
    found = {name: getattr(fitted, name) for name in names}
    return {name: each(x) if callable(each) else each for name, each in found.items()}


def results_on_ours(estimator, names, x, y):
    before = ndops.ops_executed()
    with sklearn.config_context(array_api_dispatch=True):
        return results(estimator, names, ndops.asarray(x), ndops.asarray(y)), ndops.ops_executed() - before


@pytest.mark.parametrize(("estimator", "names"), ESTIMATORS.values(), ids=ESTIMATORS)
def test_results_match_numpys(dispatching_process, estimator, names):
    table = np.loadtxt(DIGITS, delimiter=",")
    x, y = table[:, :-1], table[:, -1].astype(int)
    ours, op_count = dispatching_process.submit(results_on_ours, estimator, names, x, y).result(120)
    assert op_count > 0
    for name, expected in results(estimator, names, x, y).items():
        assert isinstance(ours[name], ndops.ndarray), name
        assert (ours[name].shape, ours[name].dtype) == (expected.shape, expected.dtype), name
        np.testing.assert_allclose(ours[name], expected, rtol=1e-8, atol=1e-9, err_msg=name)
