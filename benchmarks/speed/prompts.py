"""How agents' prompts grow with the notebook, and how much of them a provider could cache."""

from os.path import commonprefix
from statistics import fmean

from figure import Figure
from searches import by_trivial_agents

ROLES = {"idea": "propose", "execution": "implement", "check": "check"}
EARLY = 20
SPAN = 4  # Every fourth cycle combines two programs, and has another prompt.
CHARACTERS_A_TOKEN = 4
LEAST_CACHED = 1024


def measure(rig):
    _, openings = by_trivial_agents(rig)
    prompts = {role: openings[verb] for role, verb in ROLES.items()}
    last = len(prompts["idea"])
    early, late = ({role: tokens(prompts[role], n) for role in ROLES} for n in (EARLY, last))
    growth = sum(late.values()) / sum(early.values())
    yield Figure(f"A cycle's prompts at idea {last} against idea {EARLY}", growth, "times", 1.2)
    yield Figure("the idea agent's alone", late["idea"] / early["idea"], "times")
    for role in ROLES:
        stable = len(commonprefix(prompts[role])) / CHARACTERS_A_TOKEN  # noqa: RUF071
        yield Figure(f"Stable prefix of the {role} prompt, in tokens", stable, least=LEAST_CACHED)
        yield Figure(f"all of it, at idea {last}", late[role])


def tokens(prompts, idea):
    return fmean(map(len, prompts[idea - SPAN : idea])) / CHARACTERS_A_TOKEN
