"""Read users' tables of numbers as spreadsheets, loggers and people save them.

    table = read_table("attempts.csv", needs_header=True)
    table.numbers(["force", "travel"])     # (rows, 2); names match in any letter case
    table.text("label")
    read_table("track.log").numbers([0, 1, 2])

A cell is parsed only when its column is asked for, so the other columns may hold anything.
"""

from dependency_explorer.tables.reader import read_table
from dependency_explorer.tables.table import Table

__all__ = ["Table", "read_table"]
