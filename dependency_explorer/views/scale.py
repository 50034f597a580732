"""An axis of a chart."""

from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator


@dataclass(frozen=True)
class Scale:
    """Maps the values `low`..`high` to the pixels `start`..`end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(float(self.start + share * (self.end - self.start)), 1)

    def ticks(self, intervals: int, whole: bool = False) -> list[float]:
        """Round values within the range."""
        locator = MaxNLocator(intervals, steps=[1, 2, 3, 5, 10], integer=whole)
        slack = 1e-3 * (self.high - self.low)
        values = locator.tick_values(self.low, self.high)
        return [round(v, 9) + 0.0 for v in values if self.low - slack <= v <= self.high + slack]
