"""Selection: the winner is the search's choice, unless a person chose another direction."""

from labwright.campaign.campaign import Campaign
from labwright.campaign.gates import chosen_direction
from labwright.campaign.stage import Done, Stage
from labwright.facts.origin import winner_patch
from labwright.ledger.outputs import Exploration, Selection


def select(campaign: Campaign, exploration: Exploration) -> Done[Selection]:
    chosen = chosen_direction(campaign.record)
    winner = campaign.record.tree(chosen or exploration.winner)
    files = {f"winner/{name}": content for name, content in winner.files.items()}
    files["winner.patch"] = winner_patch(campaign.record, winner)
    summary = f"program {winner.hash[:8]}, {'a person' if chosen else 'the search'}'s choice"
    output = Selection(winner=winner.hash, control=exploration.control)
    stands = winner == campaign.baseline
    summary = "the baseline stands" if stands else summary
    return Done(output, summary, {"new_winner": float(not stands)}, files)


SELECTION = Stage(Selection, select, lambda campaign: chosen_direction(campaign.record))
