from dataclasses import replace

import pytest
from toy_benchmarks import draw, draw_and_count

from dependency_explorer.bench import runner
from dependency_explorer.bench.runner import FINISHED_FILE, RunPlan, run_cases
from dependency_explorer.errors import InputError


@pytest.fixture
def plan(tmp_path):
    return RunPlan(tmp_path / "out", runs=4, jobs=1)


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


def expected(scales, plan):
    return [[draw(scale, seed).tolist() for seed in plan.seeds()] for scale in scales]


@pytest.mark.parametrize("jobs", [1, 2])
def test_cases_share_their_seeds_with_any_number_of_jobs(plan, jobs):
    assert run_cases(draw, [1, 2], replace(plan, jobs=jobs)) == expected([1, 2], plan)


def test_more_runs_extend_the_seeds_and_another_seed_renews_them(plan):
    assert replace(plan, runs=9).seeds()[:4] == plan.seeds()
    assert not set(replace(plan, seed=1).seeds()) & set(plan.seeds())


def test_too_many_runs_are_refused(plan):
    with pytest.raises(InputError, match="the limit is 100,000"):
        replace(plan, runs=10**11)


def test_an_interrupted_benchmark_goes_on_where_it_stopped(plan, marks):
    with pytest.raises(KeyboardInterrupt):
        run_cases(draw_and_count, [marks], plan)
    with (plan.out / FINISHED_FILE).open("a") as file:
        file.write('7\n{}\n{"version": 1, "key": "to')
    for _ in range(2):
        assert run_cases(draw_and_count, [marks], plan) == [plan.seeds()]
    assert len(list(marks.iterdir())) == plan.runs + 1


def test_runs_of_other_settings_are_never_mixed_in(plan):
    run_cases(draw, [1], plan)
    assert run_cases(draw, [3], plan) == expected([3], plan)
    assert run_cases(max, [1], plan) == [plan.seeds()]
    other = replace(plan, seed=1)
    assert run_cases(draw, [1], other) == expected([1], other)


def test_runs_of_other_code_are_made_again(plan, marks, monkeypatch):
    run_cases(draw_and_count, [marks], replace(plan, runs=1))
    monkeypatch.setattr(runner, "_code_digest", lambda: "edited")
    run_cases(draw_and_count, [marks], replace(plan, runs=1))
    assert len(list(marks.iterdir())) == 2


def test_a_dask_cluster_gives_the_same_numbers(plan):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        found = run_cases(draw, [1, 2], replace(plan, scheduler=cluster.scheduler_address))
    assert found == expected([1, 2], plan)


def test_a_bad_scheduler_address_is_named(plan):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="nonsense://"):
        run_cases(draw, [1], replace(plan, scheduler="nonsense://"))
