"""Posteriors and predictions against scikit-learn and Monte Carlo."""

import numpy as np
import pytest
from scipy.special import ndtr, softmax

from dependency_explorer.gp import KernelSelector


@pytest.mark.parametrize(("labelled", "noise"), [(1, 0.1), (8, 1e-6), (12, 0.05), (70, 0.5)])
def test_regression_matches_scikit_learn(taught, labelled, noise):
    gp = pytest.importorskip("sklearn.gaussian_process")
    k = gp.kernels
    kernels = [k.RBF(0.3), 2 * k.Matern(0.5), k.RBF([0.3, 2]) + k.WhiteKernel(0.02), k.DotProduct()]
    prior = np.array([4, 3, 2, 1])
    selector, pool, labels = taught(labelled, 80, 0, kernels, noise_variance=noise, prior=prior)
    fits = [
        gp.GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(
            pool[:labelled], labels[:labelled]
        )
        for kernel in kernels
    ]
    posterior = softmax(np.log(prior) + [fit.log_marginal_likelihood_value_ for fit in fits])
    np.testing.assert_allclose(selector.posterior, posterior, rtol=0, atol=1e-8)
    for points, found in [(pool, selector.predict()), (pool + 0.1, selector.predict(pool + 0.1))]:
        expected = posterior @ [fit.predict(points) for fit in fits]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


def test_classification_is_close_to_monte_carlo(taught, kernels):
    selector, pool, labels = taught(10, points=14, task="classification", noise_variance=0.25)
    draws = np.random.default_rng(0).standard_normal((100_000, len(pool)))
    evidence, joint = [], []
    for kernel in kernels:
        values = draws @ np.linalg.cholesky(kernel(pool, pool) + 1e-9 * np.eye(len(pool))).T
        positive = ndtr(values / 0.5)
        likelihood = np.where(labels, positive, 1 - positive)[:, :10].prod(axis=1)
        evidence.append(likelihood.sum())
        joint.append(likelihood @ positive)
    np.testing.assert_allclose(selector.posterior, evidence / np.sum(evidence), atol=0.03)
    np.testing.assert_allclose(selector.predict(), np.sum(joint, 0) / np.sum(evidence), atol=0.03)
    np.testing.assert_allclose(selector.predict(pool), selector.predict(), atol=1e-10)


def test_a_plain_function_serves_as_a_kernel(taught, kernels):
    plain = [lambda a, b, kernel=kernel: kernel(a, b) for kernel in kernels]
    ours, theirs = taught(6, 70)[0], taught(6, 70, kernels=plain)[0]
    np.testing.assert_allclose(theirs.scores(), ours.scores())


def test_no_kernel_call_grows_with_the_square_of_the_pool():
    sizes = []

    def linear(a, b):
        sizes.append(len(a) * len(b))
        return a @ b.T

    selector = KernelSelector([linear], np.linspace(0, 1, 5000))
    selector.tell(selector.ask(), 1.0)
    assert selector.predict(np.linspace(0, 1, 5000)) == pytest.approx(selector.predict())
    assert max(sizes) == 5000


def test_a_kernel_with_no_prior_stays_out(taught, kernels):
    selector = taught(5, prior=[1, 0, 1], strategy="qbc")[0]
    without = taught(5, kernels=kernels[::2], strategy="qbc")[0]
    assert selector.posterior[1] == 0
    np.testing.assert_allclose(selector.scores(), without.scores())
