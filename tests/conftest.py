import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from playwright.sync_api import sync_playwright
from scripted_model import KEY, ScriptedModel

from labwright.blocks.prefect_server import prefect_server
from labwright.collector import collect_seldom
from labwright.errors import MachineError
from labwright.sandbox.bubblewrap import Bubblewrap
from labwright.sandbox.choose import open_docker
from labwright.sandbox.docker import Docker
from labwright.sandbox.plain import Plain

pytest_plugins = ["exploring"]

collect_seldom()  # As the command does.

SANDBOXES = {
    "bubblewrap": Bubblewrap,
    "bubblewrap-cold": lambda: Bubblewrap(fork=False),
    "docker": lambda: open_docker("labwright-sandbox"),
    "docker-relayed": lambda: Docker("labwright-sandbox", doors=False),
    "none": Plain,
}
ISOLATING = ["bubblewrap", "bubblewrap-cold", pytest.param("docker", marks=pytest.mark.docker)]
LONGEST = [
    *("operation", "agent_clis", "command", "examples", "team", "campaign", "command_agents"),
    *("people", "dask", "services", "crashes", "corpus"),
]


@pytest.hookimpl(tryfirst=True)  # Before tests are chosen by their marks.
def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    for item in items:
        if "docker_sandbox" in item.fixturenames:
            item.add_marker(pytest.mark.docker)
    places = {f"test_{name}": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(scope="session", autouse=True)
def labwright_home(tmp_path_factory):
    """One home for all workers, so that packages are installed once."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "home"
    os.environ["LABWRIGHT_HOME"] = str(home)
    # No test may ever see a real key or a real server.
    theirs = ("PREFECT_API_URL", "MLFLOW_TRACKING_URI", "ANTHROPIC_", "OPENAI_", "CLAUDE")
    for name in [name for name in os.environ if name.startswith(theirs)]:
        del os.environ[name]
    venv = Path(sys.prefix)  # Where `make agents` and `.ci/run` put the CLIs and Node.
    tools = [venv / "agents/node_modules/.bin", venv / "node/bin", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, tools))
    return home


def missing(what):
    """A user's machine may lack a part. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@cache
def open_sandbox(name):
    try:
        return SANDBOXES[name]()
    except MachineError as error:
        return missing(str(error))


@pytest.fixture(params=[*ISOLATING, "none"])
def any_sandbox(request):
    return open_sandbox(request.param)


@pytest.fixture(params=ISOLATING)
def isolating_sandbox(request):
    return open_sandbox(request.param)


@pytest.fixture(params=["bubblewrap", pytest.param("docker-relayed", marks=pytest.mark.docker)])
def either_line(request):
    """The two sides talk directly, or through the controller as under Docker Desktop."""
    return open_sandbox(request.param)


@pytest.fixture
def sandbox():
    return open_sandbox("bubblewrap")


@pytest.fixture
def docker_sandbox():
    return open_sandbox("docker")


@pytest.fixture
def model(monkeypatch):
    """A scripted provider on loopback, and a dummy key for it."""
    for variable in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="session")
def tex():
    from labwright.paper.compile import has_tex

    if not has_tex(open_sandbox("bubblewrap")):
        missing("TeX is not installed")


@pytest.fixture(autouse=True)
def tex_only_on_request(request, monkeypatch):
    """Typesetting is a fifth of a small campaign, and of use only to a test that asks for `tex`."""
    if not {"tex", "docker_sandbox"} & set(request.fixturenames):
        monkeypatch.setattr("labwright.campaign.campaign.has_tex", lambda sandbox: False)


@pytest.fixture(scope="module")
def home(labwright_home, tmp_path_factory):
    """A home whose databases only this file uses, and which shares the installed packages."""
    open_sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("own home")
    (labwright_home / "environments").mkdir(parents=True, exist_ok=True)
    (folder / "environments").symlink_to(labwright_home / "environments")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABWRIGHT_HOME", str(folder))
        yield folder


@pytest.fixture(scope="module")
def prefect(home):
    """The variables that point to one server for a file, where each command would start its own."""
    with patch.dict(os.environ), ExitStack() as stack:
        before = dict(os.environ)
        stack.enter_context(prefect_server())()
        variables = dict(os.environ.items() - before.items())
        server = stack.pop_all()
    with server:
        yield variables


@pytest.fixture
def served(prefect):
    with patch.dict(os.environ, prefect):
        yield


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome") or missing("no Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
