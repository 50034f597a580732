import gzip
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dependency_explorer.errors import InputError
from dependency_explorer.tables import read_table

CLEAN = "x,y,z\n0.5,-1.25,3\n1e-3,2,4.5\n7,8,9\n"
VALUES = [[0.5, -1.25, 3], [0.001, 2, 4.5], [7, 8, 9]]
SPACED = CLEAN.replace(",", " ")
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t.csv", **options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("-1", "\N{MINUS SIGN}1"),
        CLEAN.replace("0.5", '"0,5"').replace("1.25", "1.250000"),
        CLEAN.replace("7,8", "# a pause\n7,8"),
        SPACED.replace(" ", " \t "),
        SPACED.replace(".", ","),
        "# " + SPACED,
        "My door 2\n" + SPACED,
        "My door track\n" + SPACED,
        "sep=;\n" + SEMICOLONS.replace(".", ","),
        "Door, left;;\nRecorded;2024;\n;;\n" + SEMICOLONS,
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    table = read(text)
    assert table.numbers().tolist() == VALUES
    assert table.numbers(["Z", "x"]).tolist() == [[row[2], row[0]] for row in VALUES]


@pytest.mark.parametrize("title", ["", "Left door, take 2\n", "# 1 2 3\n"])
@pytest.mark.parametrize("text", [CLEAN, SPACED, SEMICOLONS.replace(".", ",")])
def test_a_header_is_optional(read, title, text):
    table = read(title + text.partition("\n")[2])
    assert (table.names, table.numbers().tolist()) == ((), VALUES)


@given(
    arrays(float, st.tuples(st.integers(1, 4), st.integers(1, 4)), elements=st.floats(-1e9, 1e9)),
    st.sampled_from([",", ";", "\t", " ", ", "]),
)
def test_what_numpy_saves_comes_back_exactly(tmp_path_factory, values, separator):
    path = tmp_path_factory.getbasetemp() / "saved.txt"
    np.savetxt(path, values, delimiter=separator)
    np.testing.assert_array_equal(read_table(path).numbers(), values)


def test_archives_are_unpacked(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
        archive.writestr("__MACOSX/._t.csv", "\0")
    for name in ["t.csv.gz", "t.zip"]:
        assert read_table(tmp_path / name).numbers().tolist() == VALUES
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:30])
        with pytest.raises(InputError, match="cannot be read"):
            read_table(tmp_path / name)


def test_columns_that_are_not_asked_for_may_hold_anything(read):
    table = read('Peak force;label;note\n1,5;moved;\n2;"blocked; firmly";grün\n', "cp1252")
    assert table.numbers(["peak_force"]).tolist() == [[1.5], [2]]
    assert table.text("LABEL") == ["moved", "blocked; firmly"]
    assert "note" in table and "x" not in table


@pytest.mark.parametrize("separator", ",;\t")
def test_a_quoted_cell_may_hold_line_breaks(read, separator):
    text = '24" door\n"Peak\nforce"|note|"x"\n1|"stiff,\n\n# ""3|4""\n"|2\n5|"a|"|6\n'
    table = read(text.replace("|", separator))
    assert table.numbers(["peak_force", "x"]).tolist() == [[1, 2], [5, 6]]
    assert table.text("note") == [f'stiff,  # "3{separator}4"', f"a{separator}".strip()]


def test_names_may_carry_units_be_numbers_or_leave_an_index_unnamed(read):
    assert read("t [s] x (m)\n1 2\n").names == ("t [s]", "x (m)")
    assert read("0,1,y\n5,6,7\n8,9,1\n", needs_header=True).names == ("0", "1", "y")
    assert read(",a,b\n0,6,7\n1,9,1\n").names == ("", "a", "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4.5", "four"), "t.csv, line 3, column 'z': 'four' is not a finite number"),
        (CLEAN.replace("0.5", "NaN"), "line 2, column 'x': 'NaN'"),
        (CLEAN.replace("7", "#N/A"), "line 4, column 'x': '#N/A'"),
        (CLEAN.replace("8", ""), "line 4, column 'y': empty"),
        (CLEAN.replace("z\n", "z\nm,m,m\n"), "line 2, column 'x': 'm'"),
        (CLEAN.replace("4.5", "4,5"), "line 3: 4 cells where the table has 3"),
        (CLEAN.replace(".", ",") + "1,2,3\n", "line 2: 5 cells where the table has 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1: 2 cells where the table has 4"),
        (SPACED + "1 2", "line 5: 2 cells"),
        ("1 2 oops\n4 5 6\n7 8 9\n", "line 1, column 3: 'oops'"),
        ("x;y\n1,234;2\n", "line 2, column 'x': '1,234' may be a fraction or 1234"),
        ("x;y\n1.234;2,5\n", "'1.234' may be a fraction or 1234"),
        ('x,y\n1,"a\n2,b\n', "line 2: a quotation mark is never closed"),
        ('x,y\n1,"a\n2,b\n3,"c\n', "line 2: a quotation mark is never closed"),
        ("x,y\n", "no rows of numbers"),
        ("", "no rows of numbers"),
        ("1," * 100_000, "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named_with_their_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers()


def test_missing_things_are_named(read, tmp_path):
    with pytest.raises(InputError, match="unknown column 'forse'; did you mean 'force'"):
        read("force,x\n1,2\n").numbers(["forse"])
    with pytest.raises(InputError, match="2 columns are named 'x'"):
        read("x,X\n1,2\n").numbers(["x"])
    with pytest.raises(InputError, match="needs 3 columns, but has 2"):
        read("1 2\n").numbers([0, 1, 2])
    with pytest.raises(InputError, match="no header"):
        read("1 2\n", needs_header=True)
    with pytest.raises(InputError, match="UTF-8"):
        read(CLEAN, "utf-16")
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read: No such file"):
        read_table(tmp_path / "absent.csv")


def test_the_size_limit_counts_unpacked_text(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"1,2\n" * 1000))
    with pytest.raises(InputError, match=r"limit of 0\.001 MB"):
        read_table(tmp_path / "t.gz", max_bytes=1000)
