"""Puts one item of each task to a skill. The agent never sees the item's answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from labwright.agents.answers import Answer
from labwright.bench.aaar.data import Design, EquationSet, LabelledReview, Reviewed
from labwright.bench.runner import FailedError, answer_to
from labwright.campaign.referee.comments import Text
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import ask, failure
from labwright.campaign.skills.critique import critique_review
from labwright.campaign.skills.displays import Display
from labwright.campaign.skills.equations import check_equations
from labwright.campaign.skills.experiments import list_experiments
from labwright.campaign.skills.weaknesses import find_weaknesses
from labwright.campaign.team.panel import Panel
from labwright.campaign.team.turn import Question
from labwright.hashing import hash_values
from labwright.study.tree import Tree


class Reasons(Answer):
    reasons: list[Text]


class Entailment(Answer):
    first: list[bool]
    second: list[bool]


@dataclass
class Verdicts:
    correct: list[bool]
    by_code: list[bool]


@dataclass
class Designed:
    experiments: list[str]
    reasons: list[str]
    """For the experts' experiments."""
    found: list[bool]
    """For each of the experts' experiments, whether the model's list has it."""
    borne_out: list[bool]
    """The other way round."""


def finished(unfinished: list[str]) -> None:
    if unfinished:
        raise FailedError(unfinished[0])


def numbered(texts: Sequence[str]) -> list[str]:
    """As the authors' predictions are, whose numbers are embedded with them."""
    return [f"{number}. {text}" for number, text in enumerate(texts, 1)]


def judge_equations(panel: Panel, item: EquationSet) -> Verdicts:
    """Each candidate in a turn of its own. One that the skill lets pass counts as a yes."""
    verdicts = Verdicts([], [])
    for candidate in item.options_list:
        text = f"{item.context_before}\n\\[ {candidate} \\]\n{item.context_after}"
        display = Display(2, " ".join(candidate.split())[:2000])
        result = check_equations(panel, Submission.of(text, file="paper.txt"), [display])
        finished(result.unfinished)
        (equation,) = result.equations
        verdicts.correct.append(equation.verdict != "wrong")
        verdicts.by_code.append(equation.decided_by == "code")
    return verdicts


def design_experiments(panel: Panel, item: Design) -> Designed:
    submission = Submission.of(item.input, file="paper.txt")
    result = list_experiments(panel, submission)
    finished(result.unfinished)
    own = numbered(list(dict.fromkeys(each.experiment for each in result.experiments)))
    reasons = explain(panel, submission, item.experiments)
    if not own:
        return Designed([], reasons, [False] * len(item.experiments), [])
    judged = entailment(panel, item.experiments, own)
    return Designed(own, reasons, judged.first, judged.second)


def explain(panel: Panel, submission: Submission, experiments: list[str]) -> list[str]:
    def one_each(answer: Reasons) -> None:
        if len(answer.reasons) != len(experiments):
            raise ValueError(f"give exactly {len(experiments)} reasons")

    result = ask(panel, submission, "reasons", Reasons, one_each, experiments=experiments)
    finished(failure("the reasons", result))
    assert result.answer
    return numbered(result.answer.reasons)


def entailment(panel: Panel, first: list[str], second: list[str]) -> Entailment:
    def one_each(answer: Entailment, _: Tree) -> None:
        if (len(answer.first), len(answer.second)) != (len(first), len(second)):
            raise ValueError(f"give {len(first)} values in `first`, and {len(second)} in `second`")

    key = f"entailment-{hash_values(second)[:6]}"
    question = Question(
        "scorer", key, Entailment, Tree({}), validate=one_each, template="entailment"
    )
    return answer_to(panel, question, first=first, second=second)


def list_weaknesses(panel: Panel, item: Reviewed) -> list[str]:
    result = find_weaknesses(panel, Submission.of(item.input.markdown))
    finished(result.unfinished)
    return numbered([each.comment for each in result.comments])


def flag_segments(panel: Panel, item: LabelledReview) -> list[bool]:
    submission = Submission.of(item.body_text, file="paper.txt")
    result = critique_review(panel, submission, [each.segment_text for each in item.review])
    finished(result.unfinished)
    flagged = {each.number for each in result.deficient}
    return [number in flagged for number in range(1, len(item.review) + 1)]
