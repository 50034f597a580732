"""As much of a data frame as the product uses, since it does not depend on pandas."""

import numpy as np


class Frame:
    def __init__(self, **columns):
        self.columns = list(columns)
        self._values = np.column_stack(list(columns.values()))

    def __array__(self, dtype=None, copy=None):
        return np.array(self._values, dtype)
