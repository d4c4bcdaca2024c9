"""How agents' prompts grow with the notebook, and how much of them a provider could cache."""

from contextlib import closing
from os.path import commonprefix
from statistics import fmean

from figure import Figure
from searches import by_trivial_agents

from labwright.ledger.entries import Turn
from labwright.ledger.store import Ledger

ROLES = "idea", "execution", "check"
EARLY = 20
SPAN = 4  # Every fourth cycle combines two programs, and has another prompt.
BYTES_A_TOKEN = 4
LEAST_CACHED = 1024


def measure(rig):
    with closing(Ledger(by_trivial_agents(rig))) as ledger:
        turns = ledger.record.all(Turn)
        prompts = {
            role: [ledger.blob(turn.texts["prompt"]) for turn in turns if turn.role == role]
            for role in ROLES
        }
    last = len(prompts["idea"])
    early, late = ({role: tokens(prompts[role], n) for role in ROLES} for n in (EARLY, last))
    growth = sum(late.values()) / sum(early.values())
    yield Figure(f"A cycle's prompts at idea {last} against idea {EARLY}", growth, "times", 1.2)
    yield Figure("the idea agent's alone", late["idea"] / early["idea"], "times")
    yield Figure(f"the idea agent's at idea {last}", late["idea"], "tokens")
    for role in ROLES:
        stable = len(commonprefix(prompts[role])) / BYTES_A_TOKEN  # noqa: RUF071
        yield Figure(f"Stable prefix of the {role} prompt, in tokens", stable, least=LEAST_CACHED)


def tokens(prompts, idea):
    return fmean(map(len, prompts[idea - SPAN : idea])) / BYTES_A_TOKEN
