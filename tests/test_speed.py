"""The speed benchmark, whose figures no test takes."""

import subprocess
import sys

from helpers import ROOT

FOLDER = ROOT / "benchmarks" / "speed"
FIGURES = """
from figure import Figure
for bound in ({"most": 4}, {"most": 1}, {"least": 1}, {"least": 4}):
    print(Figure("A figure", 2, "s", **bound))
"""


def test_its_rows_import_and_are_held_against_their_targets():
    names = ", ".join(path.stem for path in FOLDER.glob("[a-z]*.py"))
    code = f"import sys; sys.path += [{str(FOLDER)!r}, '../benchmarks']; import simulation, {names}"
    table = subprocess.check_output([sys.executable, "-c", code + FIGURES], cwd=ROOT / "tests")
    endings = [" ".join(line.split()[-2:]) for line in table.decode().splitlines()]
    assert endings == ["0.50 met", "2.00 MISSED", "2.00 met", "0.50 MISSED"]
