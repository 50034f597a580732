"""The rows for `bench ct-slices`: UCI's data set, or a user's table.

"Relative location of CT slices on axial axis" is by Graf, Kriegel, Schubert, Poelsterl and
Cavallaro (2011), DOI 10.24432/C5CP6G.
"""

import os
import shutil
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen
from zipfile import is_zipfile

from tqdm import tqdm

from dependency_explorer.bench.kernels.problems import TableTask
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.tables import read_table

URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/00206/slice_localization_data.zip"
CT_ROWS = 53_500
CT_TARGET = "reference"
CT_PATIENT = "patientId"
MIN_ROWS = 8
TIMEOUT = 30.0


def cached_file(download: bool) -> Path:
    """UCI's archive in the user's cache, fetched first if that is needed and allowed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "dependency_explorer" / "slice_localization_data.zip"
    if not path.exists():
        if not download:
            raise InputError("add --download to fetch the CT slices from UCI, or give --data FILE")
        _download(path)
    return path


def _download(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    advice = "fetch the file by hand and give it with --data"
    with TemporaryDirectory(dir=path.parent) as folder:  # only a whole archive enters the cache
        part = Path(folder, path.name)
        try:
            with (
                urlopen(URL, timeout=TIMEOUT) as reply,
                tqdm.wrapattr(reply, "read", reply.length, desc="CT slices") as source,
                part.open("wb") as file,
            ):
                shutil.copyfileobj(source, file)
        except (OSError, HTTPException) as error:
            raise ExplorerError(f"could not download {URL}: {error}; {advice}") from error
        if not is_zipfile(part):
            raise ExplorerError(f"{URL} did not give a whole zip archive; {advice}")
        part.replace(path)


def load_task(path: Path, target: str | None, ignore: Sequence[str]) -> tuple[TableTask, str]:
    """The task of predicting `target` from the table's other named columns, and its title."""
    table = read_table(path, needs_header=True)
    if target is None and CT_TARGET not in table:
        raise InputError(f"{path}: no column {CT_TARGET!r}; name the one to predict with --target")
    is_ct = CT_PATIENT in table and CT_TARGET in table
    target = target or CT_TARGET
    left_out = {table.index(name) for name in [target, *ignore, *([CT_PATIENT] if is_ct else [])]}
    features = [place for place, name in enumerate(table.names) if name and place not in left_out]
    if not features or len(table) < MIN_ROWS:
        raise InputError(f"{path}: needs {MIN_ROWS} rows or more, and a column besides {target!r}")
    values = table.numbers([target])[:, 0]
    try:
        task = TableTask(table.numbers(features), values)
    except InputError as error:
        raise InputError(f"{error}, or leave the column out with --ignore") from error
    if not is_ct:
        return task, f"{path.name}, {len(table):,} rows"
    subset = f" (a subset: {len(table):,} of {CT_ROWS:,} rows)" if len(table) < CT_ROWS else ""
    return task, f"CT slices{subset}"
