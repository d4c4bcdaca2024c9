"""Every mistake in a study or a setting gives file, field and remedy."""

import io
import os
import subprocess
import time

import numpy as np
import pytest
from helpers import KNOBS, run_trial, score, write_study

from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.inputs import read_text
from labwright.literature.bibliography import parse_bibliography
from labwright.literature.verify import Verification
from labwright.paper.references import as_source
from labwright.study import hashes
from labwright.study.load import load_program, load_study
from labwright.study.overlap import check_overlap
from labwright.study.tree import Tree

YAML = "title: Café\nquestion: Why?\nmetric: {name: score, goal: max}\n"


def refusal(function, *arguments):
    with pytest.raises(InputError) as caught:
        function(*arguments)
    assert "Remedy: " in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"study.yaml": YAML.replace("metric", "metrc")}, ["study.yaml: metrc", "`metric`"]),
        ({"study.yaml": YAML + "limits: {second: 1}"}, ["limits.second", "`seconds`"]),
        ({"study.yaml": YAML + "seconds: 1"}, ["seconds", "`limits.seconds`"]),
        ({"study.yaml": YAML + "knobs: {a: {low: 0, hihg: 1}}"}, ["knobs.a.hihg", "`high`"]),
        ({"study.yaml": YAML + "guards: [{name: a, goal: max, tolerence: 1}]"}, ["`tolerance`"]),
        ({"study.yaml": YAML + "knobs: {a: {low: 2, high: 1}}"}, ["knobs.a", "swap"]),
        ({"study.yaml": YAML + "knobs: {a: {low: 0, high: 1, log: true}}"}, ["knobs.a", "zero"]),
        ({"study.yaml": YAML + "knobs: {a: [1, 2]}"}, ["knobs.a", "choices"]),
        ({"study.yaml": YAML + "limits: {seconds: .inf}"}, ["limits.seconds", "finite"]),
        ({"study.yaml": YAML + "rules:\n  - Note: this"}, ["rules.0", "quotes"]),
        ({"study.yaml": YAML + "title: Again"}, ["study.yaml: line 4", "duplicate"]),
        ({"study.yaml": YAML + "limits:\n\tseconds: 1"}, ["study.yaml: line 5", "spaces"]),
        ({"study.yaml": YAML.replace("question: ", "question:\xa0")}, ["no-break space in line 2"]),
        ({"study.yaml": YAML.replace("max", "maximise")}, ["metric.goal", "'max' or 'min'"]),
        ({"study.yaml": YAML.encode("latin-1")}, ["study.yaml", "UTF-8"]),
        ({"study.yaml": ""}, ["title: it is missing", "metric: it is missing"]),
        ({"evaluate.py": "def evaluate(:"}, ["evaluate.py: line 1", "syntax"]),
        ({"evaluate.py": "def evaluat(trial): pass"}, ["evaluate.py: evaluate", "define"]),
        ({"program/params.json": '{"x": 0}'}, ["params.json: y", "add the baseline's value"]),
        ({"program/params.json": '{"x": 5, "y": 0}'}, ["params.json: x", "from 0 to 1"]),
        ({"program/params.json": '{"x": 0,\n}'}, ["params.json: line", "trailing comma"]),
        ({"requirements.txt": "numpy\n-e ."}, ["requirements.txt: line 2"]),
        ({"data/search/a.csv": "a"}, ["data/final", "missing or empty"]),
        ({"data/serach/a.csv": "a"}, ["data/serach", "data/search?"]),
    ],
)
def test_a_mistake_names_file_field_and_remedy(tmp_path, files, expected):
    message = refusal(load_study, write_study(tmp_path, knobs=KNOBS, files=files))
    assert [text for text in expected if text not in message] == [], message


def test_scientific_notation_is_a_number(tmp_path):
    text = YAML + "knobs: {x: {low: 1e-3, high: 1E2, log: true}, y: {choices: [1e-3, no]}}"
    files = {"study.yaml": text, "program/params.json": '{"x": 1, "y": "no"}'}
    knobs = load_study(write_study(tmp_path, files=files)).spec.knobs
    assert (knobs["x"].span, knobs["y"].choices) == ((0.001, 100), [0.001, "no"])


def test_files_as_windows_saves_them_give_the_same_study(tmp_path):
    clean = load_study(write_study(tmp_path / "clean", knobs=KNOBS))
    write_study(folder := tmp_path / "my études", knobs=KNOBS, files={"program/.DS_Store": "x"})
    for path in filter(os.path.isfile, folder.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + (path.read_bytes() + b"\n").replace(b"\n", b"\r\n"))
    saved = load_study(folder)
    assert (saved.spec, saved.salt, saved.requirements) == (
        clean.spec,
        clean.salt,
        clean.requirements,
    )
    assert saved.baseline.files["params.json"].strip() == clean.baseline.files["params.json"]
    assert saved.baseline.files.keys() == clean.baseline.files.keys()


def test_any_programs_params_lose_their_byte_order_mark(tmp_path):
    Tree({"main.py": b"", "params.json": b"\xef\xbb\xbf{}"}).write(tmp_path)
    assert load_program(tmp_path, commands_only=False).files["params.json"] == b"{}"


def test_a_config_and_references_may_be_saved_as_windows_does(tmp_path):
    def saved_as(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return tmp_path / name

    config = saved_as("réglages, v: 2.yaml", "seed: 3\npaper:\n  author: José Peña\n")
    assert load_settings(str(config)) == load_settings(None, ["seed=3", "paper.author=José Peña"])
    text = "@misc{k,\n  author = {Peña, José},\n  title = {Two\n  études}\n}\n"
    saved = read_text(saved_as("r.bib", text))
    assert parse_bibliography(saved, tmp_path) == parse_bibliography(text, tmp_path)


@pytest.mark.parametrize(
    ("command", "script", "cause"),
    [
        ("./go", "#!/bin/sh\r\necho > out\r\n", "go has Windows line ends (CRLF)"),
        ("sh go", "echo > out\r\n", "go has Windows line ends (CRLF)"),
        ("./go", "\ufeff#!/bin/sh\necho > out\n", "go starts with a byte order mark"),
        ("python go", "\ufeff#!/usr/bin/env python\r\nopen('out', 'w')\r\n", None),
    ],
)
def test_a_script_saved_on_windows_runs_or_is_told_why_not(
    sandbox, tmp_path, command, script, cause
):
    evaluator = f"def evaluate(trial): return {{'score': 'out' in trial.run({command!r})}}"
    outcome = run_trial(sandbox, tmp_path, "", evaluator, files={"program/go": script})
    assert cause in outcome.reason if cause else score(outcome) == 1


@pytest.mark.parametrize(
    "kind", ["sandbox", pytest.param("docker_sandbox", marks=pytest.mark.docker)]
)
def test_paths_may_have_spaces_accents_commas_and_colons(kind, request, tmp_path):
    folder = tmp_path / "Zoë, études: 1"
    Tree({"poids, é: 2/w": b"3"}).write(folder)
    program = """
        import labwright, os
        def f():
            return int(open(os.environ["W"]).read() + (labwright.public / "é, a: b").read_text())
    """
    spec = {"mounts": {"w": "../poids, é: 2"}, "env": {"W": "$w/w"}}
    sandbox, files = request.getfixturevalue(kind), {"data/public/é, a: b": "4"}
    assert score(run_trial(sandbox, folder / "s", program, files=files, **spec)) == 34


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda folder: os.mkfifo(folder / "pipe"), "pipe: it is a link or a special file"),
        (lambda folder: (folder / "up").symlink_to(".."), "up: it is a link"),
        (lambda folder: folder.joinpath(*"d" * 101).mkdir(parents=True), "nested over 100 deep"),
        (lambda folder: (folder / os.fsdecode(b"\xe9t\xe9")).touch(), "its name is not UTF-8"),
    ],
    ids=["pipe", "link to a folder", "deep", "Latin-1 name"],
)
def test_a_program_folder_with_odd_contents_is_refused(tmp_path, make, expected):
    (tmp_path / "main.py").touch()
    make(tmp_path)
    assert expected in refusal(load_program, tmp_path, False)


def test_secrets_and_run_folders_are_not_frozen(tmp_path):
    files = {".env": "KEY=1", "out/ledger.db": "", "helper.py": "", "program/.git/HEAD": ""}
    study = load_study(write_study(tmp_path, files=files))
    assert (sorted(study.evaluator.files), list(study.baseline.files)) == (
        ["evaluate.py", "helper.py"],
        ["main.py"],
    )


def test_links_and_huge_code_are_refused(tmp_path):
    write_study(tmp_path)
    (link := tmp_path / "program" / "peek").symlink_to(tmp_path / "evaluate.py")
    assert "it is a link" in refusal(load_study, tmp_path)
    link.unlink()
    with link.open("wb") as file:
        file.truncate(10 << 30)
    assert "limited to 50 MB" in refusal(load_study, tmp_path)


def saved(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


ROWS = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
BITS = np.random.default_rng(0).integers(2, size=(400, 5))
LABELS = np.arange(100) % 2


@pytest.mark.parametrize(
    ("search", "final", "expected"),
    [
        ({"a.npz": saved(x=ROWS[:100], y=LABELS)}, {"a.npz": saved(x=ROWS[100:], y=LABELS)}, None),
        ({"a.npz": saved(x=BITS[:200])}, {"a.npz": saved(x=BITS[200:])}, None),
        (
            {"a.npz": saved(x=ROWS[:100])},
            {"b.npz": saved(z=ROWS[99:].astype(float))},
            "1 of its 101",
        ),
        ({"a.csv": "h\n1,2\n3,4\n"}, {"a.csv": "h\n5,6\n"}, None),
        ({"a.csv": "h\n1,2\n3,4\n"}, {"a.csv": "h\r\n5,6\r\n3,4"}, "1 of its 2 lines"),
        ({"a.jsonl": "\ufeff[1]\n[2]\n"}, {"a.jsonl": "[3]\n[1]\n"}, "1 of its 2 lines"),
        ({"a.csv": "id,v\n1,a\n2,b\n"}, {"a.csv": "id,v\n3,c\n4,b\n"}, "first number 2"),
        ({"a.npz": saved(s=ROWS[:, 0])}, {"a.npz": saved(s=ROWS[:50, 0])}, "43 of its 43"),
        (
            {"a.npz": saved(x=ROWS[:9], names=[*"abcd"])},
            {"a.npz": saved(x=ROWS[9:], names=[*"abcd"])},
            None,
        ),
        ({"a.png": "one", "b.png": "two"}, {"c.png": "two", "d.png": "three"}, "1 of its 2 files"),
        ({"a.npz": saved(y=LABELS)}, {"a.npz": saved(y=LABELS)}, "the same as those"),
    ],
)
def test_overlap_is_refused_but_natural_repeats_are_not(tmp_path, search, final, expected):
    for split, files in {"search": search, "final": final}.items():
        write_study(tmp_path, files={f"data/{split}/{name}": files[name] for name in files})
    if expected:
        assert expected in refusal(check_overlap, load_study(tmp_path).data)
    else:
        assert check_overlap(load_study(tmp_path).data) is None


def test_data_is_hashed_once_and_a_change_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "SETTLED_NS", 0)
    (path := tmp_path / "big.bin").write_bytes(b"before")
    before, times = hashes.hash_files(tmp_path), path.stat()
    with monkeypatch.context() as patch:
        patch.delattr("hashlib.file_digest")
        assert hashes.hash_files(tmp_path) == before
    time.sleep(0.02)
    path.write_bytes(b"after!")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert hashes.hash_files(tmp_path) != before


def test_settings_come_from_defaults_then_file_then_set(tmp_path):
    (file := tmp_path / "c.yaml").write_text("budget: {trials: 7, hours: 1e-1}\nfinal.seeds: 4")
    settings = load_settings(str(file), ["budget.trials=9", "paper.author=A: B"])
    assert (settings.budget.trials, settings.budget.hours, settings.final.seeds) == (9, 0.1, 4)
    assert (settings.paper.author, settings.control.share) == ("A: B", 1)
    file.write_text("")
    assert "it sets nothing" in refusal(load_settings, str(file))


@pytest.mark.parametrize(
    ("config", "assignment", "expected"),
    [
        (None, "budget.trails=3", "did you mean `trials`?"),
        (None, "trials=3", "did you mean `budget.trials`?"),
        (None, "workers=0", "workers: input should be greater"),
        (None, "workers", "key=value"),
        ("quik", "seed=1", "quick, screen"),
    ],
)
def test_a_bad_setting_is_explained(config, assignment, expected):
    assert expected in refusal(load_settings, config, [assignment])


def test_references_become_plain_text(tmp_path):
    text = (
        r"@Article{k, Author={M{\"u}ller, A. and others}, Title={{DNA} & 5% \input{x}}, year=2020}"
    )
    (work,) = parse_bibliography(text, tmp_path).values()
    reference = as_source(work, Verification(status="unchecked", detail=""))
    assert (reference.authors, reference.venue) == ("A. Müller et al", "2020")
    assert reference.title.startswith("DNA & 5%")
    assert "line 2" in refusal(parse_bibliography, text + "\n@misc{j, year=1}", tmp_path)


def test_a_patch_applies(tmp_path):
    def table(step):
        return b"\n".join(b"%d" % (n if n % step else -n) for n in range(50_000))

    old = Tree({"a": b"1\n2", "gone": b"x\n", "few": table(1e9), "many": table(1e9)})
    new = Tree({"a": b"1\n3\n", "sub/new one": b"y\r\x00\xff", "sub/empty": b""})
    new = Tree(new.files | {"few": table(20_000), "many": table(10)})
    assert new.patch_from(old).count(b"\n@@ ") == 6  # Two for `few`, and `many` is replaced whole.
    old.write(tmp_path)
    subprocess.run(["git", "apply"], input=new.patch_from(old), cwd=tmp_path, check=True)
    found = {
        str(p.relative_to(tmp_path)): p.read_bytes() for p in tmp_path.rglob("*") if p.is_file()
    }
    assert found == new.files
