"""A gate as a form in Prefect's UI."""

from typing import Any, Literal

from prefect import suspend_flow_run
from prefect.input import RunInput
from pydantic import Field, create_model

from labwright.blocks import markdown
from labwright.campaign.gates import MAX_WORDS, answer_to
from labwright.ledger.entries.people import Decision, Wait


def ask(wait: Wait) -> Decision:
    """Suspends the flow run. Called again once that has been resumed, it gives the answer."""
    form: Any = suspend_flow_run(wait_for_input=form_for(wait), key=f"wait-{wait.seq}")
    choice = getattr(form, "direction", None)
    return answer_to(wait, form.name, form.decision == "approve", choice, form.note)


def form_for(wait: Wait) -> type[RunInput]:
    # With no default, so that a bare "resume" approves nothing.
    fields: dict[str, Any] = {"decision": Literal["approve", "reject"]}
    if wait.options:
        fields["direction"] = Literal[tuple(range(1, len(wait.options) + 1))], 1
    for name, what in {"name": "Who you are", "note": "Your reasons"}.items():
        fields[name] = str, Field("", max_length=MAX_WORDS, description=f"{what}, for the paper.")
    form = create_model("Decision", __base__=RunInput, **fields)
    return form.with_initial_data(description=markdown.paragraphs(wait.question.splitlines()))
