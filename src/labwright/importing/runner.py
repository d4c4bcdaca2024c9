"""Runs the task's own command, in the program's sandbox. A study gets a copy of this file."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path
from typing import Any

WRAPPER = Path(__file__).resolve().parent


def lay_out(plan: dict[str, Any], work: Path) -> None:
    """The task's files come last, so that none of the program's can stand in for one."""
    shutil.copytree(".", work / plan["place"], ignore=shutil.ignore_patterns(WRAPPER.parent.name))
    (task := work / "task").mkdir(exist_ok=True)
    if Path("params.json").exists():
        shutil.copy("params.json", task)
    if (WRAPPER.parent / "task").exists():
        shutil.copytree(WRAPPER.parent / "task", task, dirs_exist_ok=True)
    for source, target in plan["copies"].items():
        shutil.copy(work / source, work / target)
    (work / plan["results"]).mkdir(exist_ok=True)


def make_python(folder: Path) -> str:
    """A `python` with the study's packages, even for a task that clears PYTHONPATH."""
    venv.create(folder, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    Path(packages, "study.pth").write_text("\n".join(sys.path[1:]), encoding="utf-8")
    return str(folder / "bin")


def show_logs(folder: Path) -> None:
    """A launcher may send its errors to a file, which would be gone with the sandbox."""
    for path in sorted(folder.glob("*.log"))[:3]:
        with path.open("rb") as log:
            log.seek(max(0, path.stat().st_size - 1200))
            print(f"{path.name} ends: {log.read().decode(errors='replace')}", file=sys.stderr)


def main(seed: str, mounts: dict[str, str]) -> int:
    plan = json.loads((WRAPPER / "plan.json").read_bytes())
    work = Path(tempfile.mkdtemp())
    lay_out(plan, work)
    for name, mount in plan["links"].items():
        (work / "task" / name).symlink_to(mounts[mount])
    path = os.pathsep.join([make_python(work / "python"), os.environ["PATH"]])
    words = {"{work}": str(work), "{wrapper}": str(WRAPPER), "{seed}": seed}
    command = plan["command"]
    for mark, value in words.items():
        command = [word.replace(mark, value) for word in command]
    environment = os.environ | {"PATH": path, "TASK_SOURCE_DIR": str(work / "task")}
    done = subprocess.run(command, cwd=work / "task", env=environment, stdout=2, check=False)
    if done.returncode:
        show_logs(work / plan["results"])
    for name in plan["outputs"]:
        if (written := work / plan["results"] / name).is_file():
            shutil.copy(written, WRAPPER.parent)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], json.loads(sys.argv[2])))
