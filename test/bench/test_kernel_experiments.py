import csv
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from scipy.stats import ttest_rel

from dependency_explorer.bench.kernels import ct_slices
from dependency_explorer.bench.kernels.experiment import run_strategies
from dependency_explorer.bench.kernels.problems import SyntheticTask, TableTask
from dependency_explorer.bench.speed import kernels as speed
from dependency_explorer.cli.main import main
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.gp import STRATEGIES

TABLE = "patientId,a,b,reference\n" + "".join(
    f"{row // 6},{row / 8},{row % 5},{row**2 / 4}\n" for row in range(12)
)


def bench(out, *arguments):
    return main(["bench", *map(str, arguments), "--jobs", "1", "--out", str(out)])


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_an_experiment_writes_curves_differences_and_a_figure(tmp_path, capsys):
    assert bench(tmp_path, "gp-regression", "--runs", 2) == 0
    rows = read(tmp_path / "curves.csv")
    assert list(rows[0]) == ["strategy", "run", "query", "entropy", "p_true", "error"]
    assert len({(row["strategy"], row["run"], row["query"]) for row in rows}) == 6 * 2 * 50
    maxce, random = (
        [float(row["error"]) for row in rows if (row["strategy"], row["query"]) == (name, "10")]
        for name in ("maxce", "random")
    )
    (found,) = (
        [float(row["low"]), float(row["high"])]
        for row in read(tmp_path / "differences.csv")
        if list(row.values())[:4] == ["error", "10", "maxce", "random"]
    )
    assert found == pytest.approx(ttest_rel(maxce, random).confidence_interval())
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert "maxce - random" in printed and "no kernel fitted" not in printed


def test_a_wrong_prior_changes_nothing_else():
    plain, misled = (SyntheticTask("regression", p, candidates=20).draw(3) for p in (None, 0.99))
    np.testing.assert_array_equal(plain.labels, misled.labels)
    assert (misled.prior.max(), misled.prior.sum()) == pytest.approx((0.99, 1))
    assert misled.prior.argmax() != misled.true_kernel


def test_classification_learns_to_beat_a_coin():
    curves = run_strategies(SyntheticTask("classification", candidates=60), seed=0)
    assert all(curves[strategy][-1][2] < 0.4 for strategy in STRATEGIES)


def test_a_constant_target_is_not_standardised_into_rounding_error():
    labels = TableTask(np.eye(21), np.full(21, 0.1)).draw(0).labels
    np.testing.assert_allclose(labels, 0, atol=1e-15)


def test_a_table_that_no_kernel_fits_is_flagged(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x,reference\n" + "0,0\n0,1\n" * 6)
    assert bench(tmp_path, "ct-slices", "--data", tmp_path / "t.csv", "--runs", 1) == 0
    assert "In 1 of the runs no kernel fitted" in capsys.readouterr().out


def test_a_users_table_gives_the_same_curves_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "clean.csv").write_text(TABLE)
    saved = TABLE.replace("patientId", "id").replace("reference", "Depth").replace("\n", ",note\n")
    saved = "\ufeffMy scans\r\n\r\n" + saved.replace(",", ";").replace(".", ",")
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-8")
    assert bench(tmp_path / "a", "ct-slices", "--data", tmp_path / "clean.csv", "--runs", 1) == 0
    options = "--target", "depth", "--ignore", "id", "note", "--runs", 1
    assert bench(tmp_path / "b", "ct-slices", "--data", tmp_path / "saved.csv", *options) == 0
    rows = read(tmp_path / "a/curves.csv")
    assert rows == read(tmp_path / "b/curves.csv")
    assert (rows[-1]["query"], rows[-1]["p_true"]) == ("9", "")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TABLE, ["--target", "depth"], "unknown column 'depth'"),
        (TABLE.replace("reference", "y"), [], "--target"),
        (TABLE.replace("0.375", "n/a"), [], "line 5, column 'a': 'n/a'"),
        (TABLE, ["--ignore", "a", "b"], "a column besides"),
        (TABLE[:50], [], "8 rows or more"),
    ],
    ids=range(5),
)
def test_a_bad_table_gets_one_line(tmp_path, capsys, text, options, message):
    (tmp_path / "t.csv").write_text(text)
    assert bench(tmp_path, "ct-slices", "--data", tmp_path / "t.csv", *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_real_ct_rows_are_labelled_as_a_subset_and_learnt(shared):
    task, title = ct_slices.load_task(shared / "ct-slices/subset.csv.gz", None, [])
    assert title == "CT slices (a subset: 757 of 53,500 rows)"
    assert task.features.shape == (757, 384)
    assert run_strategies(task, seed=0)["mix"][-1][2] < task.target.var() / 2


@pytest.fixture
def replies(tmp_path, monkeypatch):
    """What a loopback server, standing in for UCI's, answers to each request in turn."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = queue.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(ct_slices, "URL", f"http://127.0.0.1:{server.server_port}/ct.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        yield queue
        server.shutdown()


def test_the_download_happens_on_request_once_and_whole(replies, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("slice_localization_data.csv", TABLE)
    replies += [(404, b""), (200, packed.getvalue()[:-30]), (200, packed.getvalue())]
    with pytest.raises(InputError, match="--download"):
        ct_slices.cached_file(download=False)
    for message in ["404", "whole zip"]:
        with pytest.raises(ExplorerError, match=message):
            ct_slices.cached_file(download=True)
        assert not list((tmp_path / "dependency_explorer").iterdir())
    assert bench(tmp_path / "out", "ct-slices", "--download", "--runs", 1) == 0
    for download in (False, True):
        assert ct_slices.cached_file(download).read_bytes() == packed.getvalue()


@pytest.mark.parametrize("make", [speed.cube, speed.wide])
def test_the_speed_baseline_does_the_same_job(make):
    pytest.importorskip("sklearn")
    assert speed.OBSERVATIONS + speed.refit_step(make, 300)() == speed.taught(make(300)).ask()


def test_the_baseline_predicts_the_same():
    pytest.importorskip("sklearn")
    assert speed.our_prediction(60)() == pytest.approx(speed.their_prediction(60)())
