"""`python seeded.py SEED SCRIPT ...` seeds the global generators, then runs the script as usual.

A study gets a copy of this file.
"""

import random
import runpy
import sys
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    seed, sys.argv = int(sys.argv[1]), sys.argv[2:]
    random.seed(seed)
    np.random.seed(seed)
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    runpy.run_path(sys.argv[0], run_name="__main__")
