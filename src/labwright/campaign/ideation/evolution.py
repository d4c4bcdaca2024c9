"""One generation: propose, drop duplicates, reframe if narrow, assess, and choose for spread."""

import logging
from functools import partial

from labwright.agents.pitches import Pitch, Pitches, Rating, Ratings
from labwright.agents.prompts import line
from labwright.campaign.ideation.asking import IDEAS_A_TURN, Ask, Asker, batches, described
from labwright.facts.exploring import generations_in
from labwright.ledger.entries.pools import Generation
from labwright.ledger.outputs import Assessment, Sketch

log = logging.getLogger(__name__)

HOPELESS = 2
KNOWN = 70


def sketches_in(generations: list[Generation]) -> dict[int, Sketch]:
    return {sketch.number: sketch for each in generations for sketch in each.sketches}


def unrepeated(sketches: dict[int, Sketch]) -> list[Sketch]:
    return [sketch for sketch in sketches.values() if sketch.duplicate_of is None]


def can_work(assessment: Assessment) -> bool:
    return all(n > HOPELESS for name, n in assessment.scores.items() if name != "novelty")


class Evolution:
    def __init__(self, asker: Asker):
        self.asker = asker
        self.gate = asker.gate
        self.settings = asker.panel.settings
        self.options = self.settings.ideas
        self.earlier = generations_in(asker.panel.ledger.record, self.settings.seed)
        self.number = len(self.earlier)
        self.sketches = sketches_in(self.earlier)
        self.new: list[Sketch] = []

    def run(self) -> Generation:
        parents = [self.sketches[n] for n in self.earlier[-1].chosen] if self.earlier else []
        self._add(self._variants(parents) if parents else self._fresh("ideas", self.options.pool))
        if narrow := "" if parents else self._narrowness():
            self._add(self._fresh("reframe", max(3, self.options.pool // 2), narrow))
        # Parents are assessed again: beside their variants, and after what a person has said.
        rivals = [*parents, *(sketch for sketch in self.new if sketch.duplicate_of is None)]
        assessments = self._assess(rivals)
        rivals = [sketch for sketch in rivals if sketch.number in assessments]
        generation = Generation(
            seed=self.settings.seed,
            number=self.number,
            sketches=self.new,
            assessments=assessments,
            chosen=self._choose(rivals, assessments),
            reframed=bool(narrow),
        )
        dropped = len(parents) + len(self.new) - len(rivals)
        said = "    generation %d: %d proposed, %d dropped as duplicates, %d chosen"
        log.info(said, self.number, len(self.new), dropped, len(generation.chosen))
        return self.asker.panel.ledger.append(generation)

    def _fresh(self, key: str, count: int, narrow: str = "") -> list[Pitch]:
        ask = self._asking(key, count, "", narrow)
        (answer,) = self.asker.ask(Pitches, [ask])
        return [pitch.model_copy(update={"parent": None}) for pitch in answer.ideas[:count]]

    def _variants(self, parents: list[Sketch]) -> list[Pitch]:
        each, critiques = self.options.variants, self.earlier[-1].assessments
        groups = batches(parents, IDEAS_A_TURN // each)
        texts = [[described(p, Critique=critiques[p.number].critique) for p in g] for g in groups]
        asks = [
            self._asking(f"variants{place}", each * len(group), "\n\n".join(group))
            for place, group in enumerate(texts, 1)
        ]
        answers = zip(self.asker.ask(Pitches, asks), groups, strict=True)
        return [pitch for answer, group in answers for pitch in answer.ideas[: each * len(group)]]

    def _asking(self, key: str, count: int, parents: str, narrow: str = "") -> Ask:
        known = [f"Idea {s.number}: {s.title}" for s in unrepeated(self.sketches)[-KNOWN:]]
        known += [f"In an earlier campaign: {line(each, 100)}" for each in self.gate.topic.tried]
        values = self.asker.material() | {"known": "\n".join(known), "narrow": narrow}
        more = {"count": count, "parents": parents, "variants": self.options.variants}
        check = partial(self._check, bool(parents))
        return Ask("idea", "pool", f"{self.number}-{key}", values | more, check)

    def _check(self, has_parents: bool, answer: Pitches) -> None:
        for pitch in answer.ideas:
            self.asker.refuse_example("pool", pitch.title, pitch.approach)
            if has_parents and pitch.parent not in self.sketches:
                raise ValueError("give each variant the number of an idea above as its `parent`")

    def _add(self, pitches: list[Pitch]) -> None:
        for pitch in pitches:
            earlier = unrepeated(self.sketches)
            twin = self.gate.duplicate(pitch, earlier)
            sketch = Sketch(
                **pitch.model_dump(),
                number=len(self.sketches) + 1,
                duplicate_of=None if twin is None else earlier[twin].number,
            )
            self.sketches[sketch.number] = sketch
            self.new.append(sketch)

    def _narrowness(self) -> str:
        """Why the first ideas are sent back. Variants are meant to be near their parents."""
        kept = unrepeated(self.sketches)
        if 2 * len(kept) <= len(self.new):
            return "at least half of its ideas only reword others."
        if not (profile := self.gate.profile(kept)) or not profile.narrow:
            return ""
        reason = "its ideas are closer together than the field's papers are."
        missed = line(", ".join(profile.missed[:8]), 400)
        return f"{reason} None uses these words of recent work: {missed}." if missed else reason

    def _assess(self, rivals: list[Sketch]) -> dict[int, Assessment]:
        """The assessor also drops free paraphrases, which the gate's cautious filter lets by."""

        def check(rating: Rating) -> None:
            if rating.same_as not in [None, *(s.number for s in rivals if s.number < rating.idea)]:
                raise ValueError(f"idea {rating.idea}: `same_as` must be a lower idea's number")

        ask = Ask("assessor", "assessor", f"{self.number}-assess", self.asker.material(), check)
        ratings = self.asker.ask_about(Ratings, ask, {s.number: described(s) for s in rivals})
        for sketch in self.new:
            if (rating := ratings.get(sketch.number)) and rating.same_as:
                sketch.duplicate_of, sketch.by_opinion = rating.same_as, True
        kept = (sketch.number for sketch in rivals if sketch.duplicate_of is None)
        return {number: Assessment(**ratings[number].model_dump()) for number in kept}

    def _choose(self, rivals: list[Sketch], assessments: dict[int, Assessment]) -> list[int]:
        """Distance from the others is no reason to choose an idea that cannot work."""
        sound = [s for s in rivals if can_work(assessments[s.number])]
        field = sound or rivals
        promise = [assessments[sketch.number].promise for sketch in field]
        return [field[n].number for n in self.gate.choose(field, promise, self.options.top)]
