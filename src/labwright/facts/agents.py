"""The facts of a campaign in which agents worked."""

import re
from collections import Counter

from labwright.facts.fact import Facts
from labwright.facts.ideas import OUTCOMES, latest_ideas
from labwright.facts.summary import Summary, cost_usd
from labwright.facts.text import counted
from labwright.ledger.entries.search import Idea
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.outputs import Qualification

# What a result looks like. A model's words reach the paper without any.
FIGURE = re.compile(r"\d*\.\d+\s*%?|\d+\s*(?:%|percent)")


def add_agent_facts(facts: Facts, summary: Summary) -> None:
    add_ideas(facts, summary)
    for number, found in enumerate(summary.record.output(Qualification).loopholes, 1):
        facts.add(f"loophole.{number}", FIGURE.sub("[…]", found.rule), "A rule that an agent added")
    for number, script in enumerate(summary.scripts, 1):
        about = f"Exploratory, from analysis/{script.name}"
        for place, each in enumerate(script.values, 1):
            name = f"script.{number}.value.{place}"
            facts.add(
                name, f"{each.value:.4g}", f"{about}: {each.meaning}", each.value, script.trials
            )
            facts.add(
                f"{name}.meaning", each.meaning.rstrip("."), "As a model described its script"
            )
        for place, caption in enumerate(script.figures.values(), 1):
            facts.add(f"script.{number}.caption.{place}", caption, about, trials=script.trials)


def listed_ideas(summary: Summary) -> list[Idea]:
    return sorted((idea for idea in summary.ideas.ended if idea.title), key=lambda idea: idea.cycle)


def add_ideas(facts: Facts, summary: Summary) -> None:
    ideas, everything = summary.ideas, latest_ideas(summary.record)
    facts.add("ideas", counted(len(everything), "cycle"), "The agents' cycles", len(everything))
    counts = Counter(OUTCOMES[idea.outcome] for idea in everything)
    outcomes = ", ".join(f"{name}: {count}" for name, count in counts.most_common())
    facts.add("ideas.outcomes", outcomes, "How the cycles ended")
    show, first = summary.numbers.plain, ideas.baseline
    base = ideas.score(first.program)
    facts.add("ideas.baseline", show(base), "The baseline on the shared seed", base, [first.seq])
    inherited = "; ".join(ideas.inherited(summary.final.winner))
    facts.add("ideas.inherited", inherited, "Earlier campaigns' ideas, as a model named them")
    for idea in listed_ideas(summary):
        name, cycle = f"idea.{idea.cycle}", ideas.cycles[idea.cycle]
        parents = ", ".join(ideas.name_of(p) for p in (cycle.parent, cycle.other) if p)
        facts.add(f"{name}.number", str(idea.cycle), "The idea's cycle")
        facts.add(f"{name}.title", idea.title, "As a model named it")
        facts.add(f"{name}.hypothesis", FIGURE.sub("[…]", idea.hypothesis), "As a model stated it")
        facts.add(f"{name}.outcome", OUTCOMES[idea.outcome], "How its cycle ended")
        facts.add(f"{name}.parent", parents, "What it built on")
        facts.add(f"{name}.reason", FIGURE.sub("[…]", idea.reason)[:300], "Why it was not accepted")
        if idea.programs:
            score, trial = ideas.score(best := ideas.best(idea.programs)), ideas.trial(best)
            facts.add(f"{name}.score", show(score), "Its best search trial", score, [trial.seq])
            if ideas.broken_guards(best):
                facts.add(f"{name}.guard", "breaks a guard", "In that trial", trials=[trial.seq])


def add_spending(facts: Facts, summary: Summary) -> None:
    record = summary.record
    turns, calls = record.all(Turn), record.all(Call)
    seats = dict.fromkeys(f"{t.agent} with {t.model}" if t.model else t.agent for t in turns)
    facts.add("agents", ", ".join(seats) or "none", "The agents and their models")
    facts.add("turns", counted(len(turns), "turn"), "The agents' turns", len(turns))
    tokens = sum(call.tokens for call in calls)
    if calls:
        facts.add("tokens", counted(tokens, "token"), "Tokens through the gateway", tokens)
    if calls and all(call.cost_usd is not None for call in calls):
        facts.add("cost", f"${cost_usd(record):.2f}", "The price of all calls", cost_usd(record))
    if any(turn.agent == "manual" for turn in turns):
        manual = sum(turn.agent == "manual" for turn in turns)
        facts.add("turns.manual", counted(manual, "turn"), "Turns taken by hand", manual)
