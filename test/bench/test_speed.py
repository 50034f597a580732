import csv

import pytest

from dependency_explorer.bench.speed.survey import survey
from dependency_explorer.cli.main import main
from dependency_explorer.errors import ExplorerError


def test_each_case_is_measured_skipped_or_reported_as_failed(tmp_path, capsys):
    with pytest.raises(ExplorerError, match="3 of 5"):
        survey(["toy_benchmarks"], tmp_path)
    count, move, typo, crash, hang = csv.DictReader(
        (tmp_path / "speed.csv").read_text().splitlines()
    )
    assert float(count["ratio"]) == float(count["peer_seconds"]) / float(count["seconds"])
    assert float(count["peak_megabytes"]) > 0
    assert count["note"] == "3 widgets; peer: 3 widgets"
    assert (move["seconds"], move["note"]) == ("", "skipped: no arm")
    assert typo["note"].startswith("failed: dependency-explorer:")
    assert crash["note"] == "failed: the process died"
    assert hang["note"] == "failed: not done after 0.1 s"
    assert "toy_benchmarks: count" in capsys.readouterr().out


def test_an_unknown_area_is_named(capsys):
    assert main(["bench", "speed", "--only", "cheese"]) == 2
    assert "unknown area 'cheese'" in capsys.readouterr().err
