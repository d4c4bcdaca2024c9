"""Each real agent completes a campaign in the sandbox, against the scripted provider."""

from functools import cache

import pytest
import scripted_team
from conftest import missing, open_sandbox
from helpers import entries, new_campaign, pdf_text, run_campaign, write_study
from scripted_model import KEY
from scripted_team import PROGRAM, STUDY, implement, team

from labwright.agents.seats import PROGRAMS, agent_for
from labwright.campaign.drafting import DRAFTING
from labwright.errors import InputError
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.store import Ledger
from labwright.settings import Seat

pytestmark = pytest.mark.slow

SMALL = ["budget.ideas=1", "agents.baselines=0", "workers=1", "final.seeds=3", "control.share=0"]


@cache
def require(agent, sandbox):
    if agent != "api":
        try:
            found = agent_for(Seat(agent=agent)).check(open_sandbox(sandbox))
        except InputError as error:
            missing(f"{error} (or run `make agents`)")
        if "tested with" in found or PROGRAMS[agent].version not in found:
            missing(f"{agent} is {found}")


def first_turns(tmp_path, settings):
    """How drafting's one question fared."""
    study = write_study(tmp_path / "study", PROGRAM, **STUDY)
    with new_campaign(study, tmp_path / "run", *settings) as campaign:
        DRAFTING.run(campaign)
        return [turn.status for turn in campaign.record.all(Turn)]


def try_then_implement(prompt):
    edit, _, answer = implement(prompt).rpartition("printf")
    return f"{edit} .labwright/try; env; printf {answer}"


@pytest.mark.parametrize(
    ("agent", "provider", "sandbox"),
    [
        ("claude", "anthropic", "bubblewrap"),
        ("codex", "openai", "bubblewrap"),
        ("opencode", "openai", "bubblewrap"),
        ("pi", "anthropic", "bubblewrap"),
        ("api", "anthropic", "bubblewrap"),
        ("api", "openai", "bubblewrap"),
        pytest.param("claude", "anthropic", "docker", marks=pytest.mark.docker),
    ],
)
def test_an_agent_completes_a_campaign(model, tmp_path, agent, provider, sandbox):
    require(agent, sandbox)
    model.brain = team(implement=try_then_implement)
    settings = [*model.settings(agent, provider), *SMALL, f"sandbox={sandbox}", "ablation.max=0"]
    result = run_campaign(tmp_path, PROGRAM, settings=settings, **STUDY)
    run = tmp_path / "run"
    turns = entries(run, Turn)
    roles = "drafting idea execution check inspection analysis".split()
    assert [(turn.role, turn.error) for turn in turns] == [
        (role, None) for role in [*roles, "writing", "audit"]
    ]
    assert (result["audit"], result["verdicts"]["baseline"]) == ("passed", "better")
    assert "+PARTS[" in (run / "winner.patch").read_text()
    calls = entries(run, Call)
    assert len(calls) == len(model.requests) == 2 * len(turns)
    assert not any(call.estimated for call in calls)
    assert result["cost_usd"] == pytest.approx(0.011 * len(calls))
    # The agent saw its trial and its own environment, and the key was not in it.
    ledger = Ledger(run)
    transcript = ledger.blob(turns[2].texts["transcript"]).decode()
    ledger.close()
    assert "Trials left: 1" in transcript
    assert "OMP_NUM_THREADS" in transcript
    assert KEY not in transcript


@pytest.mark.parametrize(
    ("agent", "protocol"),
    [
        ("opencode", "messages"),
        ("opencode", "responses"),
        ("pi", "responses"),
        ("pi", "chat"),
        ("api", "responses"),
    ],
)
def test_an_agent_speaks_its_other_protocols(model, tmp_path, monkeypatch, agent, protocol):
    require(agent, "bubblewrap")
    monkeypatch.setattr("labwright.gateway.route.Route.protocol", protocol)
    model.brain = team()
    provider = "anthropic" if protocol == "messages" else "openai"
    settings = [*model.settings(agent, provider), *SMALL]
    assert first_turns(tmp_path, settings) == ["answered"]
    assert all(protocol in request["path"] for request in model.requests)


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "pi"])
def test_an_agents_own_error_is_read_from_its_events(model, tmp_path, agent):
    require(agent, "bubblewrap")
    model.fault = lambda count: 400
    provider = "anthropic" if agent == "claude" else "openai"
    with pytest.raises(InputError, match="took no call of a turn, and answered 400"):
        run_campaign(
            tmp_path, PROGRAM, settings=[*model.settings(agent, provider), *SMALL], **STUDY
        )
    (turn,) = entries(tmp_path / "run", Turn)
    assert (turn.status, "scripted fault for [key]" in turn.error) == ("unfinished", True)


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "pi"])
def test_an_agent_gets_through_a_limit_an_outage_and_a_stall(model, tmp_path, agent):
    require(agent, "bubblewrap")
    model.fault = {1: 429, 2: 500, 3: "stall"}.get
    model.brain = team()
    provider = "anthropic" if agent == "claude" else "openai"
    settings = [*model.settings(agent, provider), *SMALL, "gateway.stall=1"]
    assert (first_turns(tmp_path, settings)[-1], len(model.requests) > 4) == ("answered", True)


def test_any_program_can_be_the_agent(sandbox, tex, tmp_path):
    settings = [
        "agent=command",
        f"command=python {scripted_team.__file__} {'longer-than-any-name-' * 20}",
        "budget.ideas=3",
    ]
    result = run_campaign(tmp_path, PROGRAM, settings=settings, **STUDY)
    assert (result["audit"], result["cost_usd"]) == ("passed", 0)
    assert result["trials"]["search"] == result["trials"]["control"]
    text = pdf_text(tmp_path / "run")
    for phrase in (
        "wrote and checked the programs",
        "from the last part",
        "over a rival",
        "The spread",
    ):
        assert phrase in text
    # Neither a typed value nor a figure from a model's own words reaches the paper.
    assert "0.987" not in text
    assert "It adds 0.5" not in text
    assert "No model wrote" not in text
    assert "??" not in text
