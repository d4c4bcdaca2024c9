"""Labwright's speed against its targets. docs/performance.md has the method."""

import argparse
import importlib
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))  # The scripted model.

from figure import HEADING
from rig import machine, open_rig

ROWS = """commands start gateway circles trivial prompts workers growth audits scaling sandboxes
demo""".split()


def main():
    parser = argparse.ArgumentParser(prog="python benchmarks/speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--small", action="store_true", help="smaller sizes than the targets'")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the runs")
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose among {', '.join(ROWS)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already; give --keep a new folder")
    began = time.monotonic()
    with open_rig(options.small, options.keep) as rig:
        print(machine(), HEADING, sep="\n\n")
        for row in options.rows or ROWS:
            for figure in importlib.import_module(row).measure(rig):
                print(figure, flush=True)
    print(f"\nIt took {time.monotonic() - began:.0f} s.")


main()
