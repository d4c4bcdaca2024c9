"""What is asked of each stage. The stages and dimensions are MLR-Bench's; the words are ours."""

from labwright.ledger.opinions import WHOLE, StageName

NOVEL = "How far does it go beyond known methods, and beyond an obvious mix of them?"
FEASIBLE = "Could it be built and tested with today's tools, data and a modest budget?"
MATTERS = "If it worked, how much would that change what researchers know or do?"
READABLE = "Can a researcher from a nearby field follow its argument at one reading?"

RUBRICS: dict[StageName, dict[str, str]] = {
    "idea": {
        "consistency": "Does it address what the task asks for?",
        "clarity": "Is it definite enough that two readers would build the same thing?",
        "novelty": NOVEL,
        "feasibility": FEASIBLE,
        "significance": MATTERS,
        WHOLE: "Would you have someone spend time on this idea?",
    },
    "proposal": {
        "consistency": "Does the plan carry out the idea, and serve the task?",
        "clarity": "Are its aim, method and checks precise enough to implement without asking?",
        "novelty": NOVEL,
        "soundness": "Are its mathematics and reasoning right, and would its checks test it?",
        "feasibility": FEASIBLE,
        "significance": MATTERS,
        WHOLE: "Would you approve this plan as it stands?",
    },
    "experiment": {
        "consistency": "Is what ran what the task, and any idea and proposal, called for?",
        "completeness": "Are the baselines, ablations and data that the question needs all there?",
        "novelty": "Did it find, or try, anything that was not known before?",
        "soundness": "Is the comparison fair, and is the evidence enough for its verdicts?",
        "insightfulness": "Do the results show why things came out so, and not only that they did?",
        "significance": "How much do these results, positive or negative, matter to the field?",
        WHOLE: "How good is the experimental work?",
    },
    "writeup": {
        "consistency": "Does the paper agree with itself, the task and the experiment's record?",
        "clarity": READABLE,
        "completeness": "Does it report all that was done, in enough detail to repeat it?",
        "soundness": "Does each conclusion follow from the evidence that it gives?",
        WHOLE: "How well does the paper report the work, whatever the work is worth?",
    },
    "overall": {
        "clarity": READABLE,
        "novelty": "What does it add to published work?",
        "soundness": "Do method, code and results together bear out the claims?",
        "significance": "Does it make real progress on a problem that matters?",
        WHOLE: "As a submission: 8 or more for a leading venue, 6 for a reputable one.",
    },
}
SUBJECTS: dict[StageName, str] = {
    "idea": "The idea alone, as it was before any plan or result.",
    "proposal": "The plan for building and checking the idea, before any result.",
    "experiment": "What was run and found, by its record and code, and not by the paper's words.",
    "writeup": "The paper as a piece of writing.",
    "overall": "The paper with its code, as a contribution to research.",
}
