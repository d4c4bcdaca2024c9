"""Analysis: what mattered, what failed, and how much of the search's best score was luck."""

from labwright.campaign.campaign import Campaign
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.scripts import Analyst
from labwright.facts.final import FinalResult
from labwright.facts.ideas import Ideas
from labwright.facts.search import SearchResult, analyse
from labwright.facts.text import counted
from labwright.ledger.entries.trials import Opening
from labwright.ledger.outputs import Analysis, FinalEvaluation


def analyse_campaign(campaign: Campaign, final: FinalEvaluation) -> Done[Analysis]:
    record = campaign.record
    (opening,) = record.at(Opening, [final.opening])
    analysis = analyse(SearchResult(record), FinalResult(record, opening))
    files: dict[str, bytes] = {}
    if campaign.has_agents and opening.seeds and Ideas(record).made_by:
        analysis.scripts, files = Analyst(campaign).analyse()
    failed = sum(analysis.failures.values())
    notes = [
        f"{name} mattered most" for name, share in analysis.importance.items() if share >= 0.1
    ][:1]
    if analysis.optimism and abs(analysis.optimism) > 1e-9 * abs(analysis.search_gain or 0):
        side = "over" if analysis.optimism >= 0 else "under"
        notes.append(f"the search {side}stated the gain by {abs(analysis.optimism):.2g}")
    if analysis.scripts:
        notes.append(f"{counted(len(analysis.scripts), 'script')} ran")
    metrics = {
        "search_optimism": analysis.optimism,
        "luck": analysis.luck.size if analysis.luck else None,
        "failed_trials": failed,
        **{f"importance/{name}": share for name, share in analysis.importance.items()},
    }
    return Done(analysis, "; ".join([*notes, f"{counted(failed, 'trial')} failed"]), metrics, files)


ANALYSIS = Stage(Analysis, analyse_campaign)
