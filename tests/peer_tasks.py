"""Small tasks of our own, in each of the other systems' formats."""

from textwrap import dedent

from labwright.study.tree import Tree

PROGRAM = """\
import json, os
# EVOLVE-BLOCK-START
def guess():
    return json.load(open("params.json"))["x"] if os.path.exists("params.json") else 2
# EVOLVE-BLOCK-END
def answer():
    return guess()
"""
# It gives failures a plain 0, and finds the program by its name, after its own folder.
EVALUATOR = """
    import importlib, os, subprocess, sys, types
    from scale import SCALE
    def evaluate(path):
        subprocess.call(["true"])
        sys.path.append(os.path.dirname(path))
        try:
            value = importlib.import_module(os.path.basename(path)[:-3]).answer()
        except Exception:
            return {"combined_score": 0.0}
        flags = {13: {"error": "unlucky"}, 14: {"validity": 0.0}}.get(value, {})
        score = value * SCALE / int(open("data/divisor.txt").read())
        return types.SimpleNamespace(metrics={"combined_score": score, **flags}, artifacts={})
"""
OPENEVOLVE = {
    "initial_program.py": PROGRAM,
    "evaluator.py": EVALUATOR,
    "scale.py": "SCALE = 3",
    "data/divisor.txt": "4",
    "config.yaml": "llm: {api_key: hush}\nprompt: {system_message: Guess high.}\n",
}
FLAGS = """
    import argparse, json, os, subprocess, sys
    parser = argparse.ArgumentParser()
    parser.add_argument("--program_path"); parser.add_argument("--results_dir")
    args = parser.parse_args()
    def finish(done, **more):
        right = done.returncode == 0
        score = float(done.stdout) if right else -99
        json.dump({"combined_score": score, **more}, open(args.results_dir + "/metrics.json", "w"))
        verdict = {"correct": right and score < 50, "error": "out of range"}
        json.dump(verdict, open(args.results_dir + "/correct.json", "w"))
"""
SHINKA = {
    "initial.sh": "# EVOLVE-BLOCK-START\nx=5\n# EVOLVE-BLOCK-END\necho $x\n",
    "evaluate.py": FLAGS
    + """
    done = subprocess.run(["sh", args.program_path], capture_output=True)
    finish(done, public={"size": 7, "text": "seven", "odd": float("nan")})
    """,
    "run_evo.py": 'task_sys_msg = "Echo more."\nraise SystemExit(1)',
}
AGENTIC = {
    "task.md": "# Goal\nMore.\n# Constraints\n- Stay\n  small.\n- Be fair.\n# Rubrics\n- x > 6",
    "program_0/program_spec.toml": '[entrypoint]\npath = "program.py"\n',
    "program_0/src/program.py": "import numpy, part; print(numpy.sum(part.VALUES))",
    "program_0/src/part.py": "VALUES = [2, 4]",
    "evaluate.py": FLAGS
    + """
    assert os.path.exists(os.path.dirname(args.program_path) + "/../program_spec.toml")
    assert os.path.exists(os.environ["TASK_SOURCE_DIR"] + "/task.md")
    finish(subprocess.run([sys.executable, args.program_path], capture_output=True, env={}))
    """,
}
SCIENTIST = {
    "experiment.py": """
        import argparse, json
        from losses import LOSSES
        parser = argparse.ArgumentParser(); parser.add_argument("--out_dir")
        info = {name: {"means": {"val/loss": x, "epoch": 9}} for name, x in LOSSES.items()}
        json.dump(info, open(parser.parse_args().out_dir + "/final_info.json", "w"))
    """,
    "losses.py": "LOSSES = {'a': 1.0, 'b': 2.0}",
    "prompt.json": '{"task_description": "Lose less."}',
}
INTERNAGENT = SCIENTIST | {"launcher.sh": "python experiment.py \\\n --out_dir $1 > $1/log\n"}


def write_task(folder, files, windows=False):
    texts = {name: dedent(text) for name, text in files.items()}
    if windows:
        texts = {
            n: "\ufeff" * ("data/" not in n) + t.replace("\n", "\r\n") for n, t in texts.items()
        }
    Tree({name: text.encode() for name, text in texts.items()}).write(folder)
    return folder
