"""`make demo` after set-up, with an empty home."""

import os
import shutil

from figure import Figure
from helpers import ROOT
from rig import execute


def measure(rig):
    before = set(ROOT.glob("runs/digits-*"))
    ran = execute("make", "demo", cwd=ROOT, env=os.environ | {"LABWRIGHT_HOME": rig.place("home")})
    (run,) = set(ROOT.glob("runs/digits-*")) - before
    shutil.move(run, rig.place("demo"))
    yield Figure("make demo after set-up", ran.seconds, "s", 60)
