"""One line of the table."""

from dataclasses import dataclass

LINE = "{:<66} {:>12} {:>12} {:>6}  {}"
HEADING = LINE.format("What", "Measured", "Target", "Ratio", "")


@dataclass(frozen=True)
class Figure:
    """With no bound, it only explains its neighbours."""

    what: str
    value: float
    unit: str = ""
    most: float | None = None
    least: float | None = None

    def __str__(self):
        target = self.least or self.most
        if not target:
            return LINE.format(f"  {self.what}", self.amount(self.value), "", "", "").rstrip()
        met = self.value >= target if self.least else self.value <= target
        bound = f"{'>=' if self.least else '<='} {self.amount(target)}"
        cells = self.amount(self.value), bound, f"{self.value / target:.2f}"
        return LINE.format(self.what, *cells, "met" if met else "MISSED")

    def amount(self, value):
        return f"{value:{',.0f' if value >= 100 else '.3g'}} {self.unit}".strip()
