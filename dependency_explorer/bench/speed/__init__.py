"""`bench speed`. Each module here that has a list `CASES` is an area; see `harness.Case`."""
