import numpy as np
import pytest
from scipy import stats

from dependency_explorer.bench.curves import draw_curves, panels
from dependency_explorer.bench.output import format_table
from dependency_explorer.bench.statistics import mean_interval, paired_difference


def test_paired_difference_matches_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 12))
    found = paired_difference(first, second)
    assert found[1:] == pytest.approx(stats.ttest_rel(first, second).confidence_interval())


def test_one_run_has_a_mean_but_no_interval():
    np.testing.assert_equal(tuple(mean_interval([2.0])), (2.0, np.nan, np.nan))
    assert str(mean_interval([2.0])) == "+2"


def test_curves_show_the_mean_and_one_standard_error():
    _, axes = panels(1, 1)
    draw_curves(axes[0, 0], {"maxce": [[1, 2], [3, 6]]}, "query", "entropy")
    line, _, (bars,) = axes[0, 0].containers[0]
    np.testing.assert_allclose(line.get_xydata(), [[1, 2], [2, 4]])
    np.testing.assert_allclose(bars.get_segments(), [[[1, 1], [1, 3]], [[2, 2], [2, 6]]])


def test_tables_are_aligned_and_rounded():
    table = format_table(["name", "ms"], [["a", 0.12345], [None, 1234.5678]])
    assert table.splitlines()[2:] == ["| a    | 0.123 |", "|      | 1,235 |"]
