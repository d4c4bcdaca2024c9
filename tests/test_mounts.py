"""A study's mounts, variables and image."""

import hashlib
import io
import os

import pytest
from helpers import complete, new_campaign, run_trial, run_trials, score, write_study

from labwright.campaign.checks import checked_study
from labwright.campaign.drafting import DRAFTING
from labwright.errors import InputError
from labwright.sandbox.choose import trial_sandbox
from labwright.study import hashes

READ = "import labwright\ndef f(): return int((labwright.mounts['w'] / 'n').read_text())"
SPLITS = {"data/search/a.bin": "search", "data/final/a.bin": "final"}


def test_a_mount_is_hashed_once_never_copied_and_watched(tmp_path, monkeypatch):
    study = write_study(
        tmp_path / "study", READ, files={"weights/n": "7" * 9}, mounts={"w": "weights"}
    )
    hashed, digest = [], hashlib.file_digest
    monkeypatch.setattr(hashes, "SETTLED_NS", 0)
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: hashed.append(1) or digest(*given))
    for name in ("first", "second"):
        with new_campaign(study, tmp_path / name) as campaign:
            assert campaign.record.start.data.keys() == {"mounts/w"}
            DRAFTING.run(campaign)
            assert list(campaign.study.evaluator.files) == ["evaluate.py"]
    assert len(hashed) == 1
    with new_campaign(study, tmp_path / "third") as campaign:
        before = (study / "weights/n").stat()
        (study / "weights/n").write_text("8" * 9)
        os.utime(study / "weights/n", ns=(before.st_atime_ns, before.st_mtime_ns))
        with pytest.raises(InputError, match="weights: it has changed"):
            DRAFTING.run(campaign)


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"mounts": {"w": "absent"}}, r"mounts\.w: there is nothing at"),
        ({"mounts": {"w": ".."}}, "would show the evaluator"),
        ({"mounts": {"w": "data"}}, "would show data/search"),
        ({"mounts": {"w": "data/final/a.bin"}}, "would show data/final"),
        ({"mounts": {"w": "copy"}}, "the same file is in"),
        ({"mounts": {"../w": "copy"}}, "cannot name a mount"),
        ({"env": {"PATH": "/x"}}, "sets PATH itself"),
        ({"limits": {"gpus": "some"}}, "no number of GPUs"),
    ],
)
def test_a_mount_that_would_leak_and_other_mistakes_are_refused(tmp_path, spec, problem):
    study = write_study(tmp_path / "study", files=SPLITS | {"copy/b": "final"}, **spec)
    with pytest.raises(InputError, match=problem):
        checked_study(study)


@pytest.mark.parametrize(("name", "warns"), [("holdout.bin", True), ("final.bin", False)])
def test_a_file_that_the_final_split_lacks_is_named_first(tmp_path, caplog, name, warns):
    checked_study(
        write_study(tmp_path, files={"data/search/search.bin": "a", f"data/final/{name}": "b"})
    )
    assert ("data/final has no" in caplog.text) == warns


def test_a_studys_variables_do_not_act_outside_the_sandbox(sandbox, tmp_path):
    """The loader writes this file for each program that it starts."""
    env = {"LD_DEBUG": "statistics", "LD_DEBUG_OUTPUT": str(tmp_path / "loader")}
    assert score(run_trial(sandbox, tmp_path / "study", env=env)) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


@pytest.fixture
def image(docker_sandbox):
    import docker

    site = "$(python3 -c 'import site; print(site.getsitepackages()[0])')"
    recipe = (
        f"FROM labwright-sandbox\nRUN mkdir -p {site}/own-2.dist-info && cd {site} "
        "&& echo 'N = 5' > own.py && printf 'Name: own\\nVersion: 2' > own-2.dist-info/METADATA"
    )
    built, _ = docker.from_env().images.build(
        fileobj=io.BytesIO(recipe.encode()), rm=True, network_mode="none"
    )
    return built.id


@pytest.mark.docker
def test_a_studys_image_brings_its_packages(image, tex, tmp_path):
    files = {"requirements.txt": "own"}
    study = write_study(
        tmp_path / "study", "import own\ndef f(): return own.N", files=files, image=image
    )
    with new_campaign(study, tmp_path / "run", "drafting.seeds=2", "final.seeds=2") as campaign:
        result = complete(campaign)
        assert (campaign.sandbox.name, campaign.tools.name) == ("docker", "bubblewrap")
    assert (result["final"]["baseline"]["mean"], result["audit"]) == (5, "passed")
    (study / "requirements.txt").write_text("own>2")
    with pytest.raises(InputError, match="the study's image has 2"):
        score(run_trials(campaign.sandbox, study)[0])
    with pytest.raises(InputError, match="no image absent: pull or build it"):
        trial_sandbox("auto", "labwright-sandbox", "absent")
    with pytest.raises(InputError, match="needs Docker"):
        trial_sandbox("bubblewrap", "labwright-sandbox", image)
