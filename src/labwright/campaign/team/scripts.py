"""The analysis agent writes scripts, and the harness runs them over the recorded search trials."""

import io
import re
from functools import partial

from PIL import Image

from labwright.agents.answers import ScriptOutput, Scripts, parse_answer
from labwright.agents.job import Needs, agent_job
from labwright.agents.session import EndedError, Session
from labwright.campaign.campaign import Campaign
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.table import altered, as_json, trial_table
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import under
from labwright.facts.summary import program_names
from labwright.hashing import hash_values
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.outputs import Script, Value
from labwright.study.tree import Files, Tree

TABLE = ".labwright/trials.json"
OUTPUT = "output.json"
PACKAGES = ("matplotlib", "numpy", "scipy")
MINUTES = 2
MAX_PIXELS = 4000


class Analyst:
    def __init__(self, campaign: Campaign):
        self.campaign = campaign
        self.rows = trial_table(campaign.record)
        self._ran: dict[tuple[str, str], tuple[ScriptOutput, Files]] = {}

    def analyse(self) -> tuple[list[Script], Files]:
        """The scripts' results, and the files to deliver: their source and their figures."""
        crew = Crew(self.campaign)
        (found,) = crew.together([partial(self._ask, crew)])
        if not found:
            return [], {}
        names, tree = found
        files = {f"analysis/{name}": data for name, data in code_of(tree).files.items()}
        scripts = []
        for number, name in enumerate(names, 1):
            output, images = self._run_checked(tree, name)
            paths = {old: f"analysis/figure-{number}-{n}.png" for n, old in enumerate(images, 1)}
            files |= {paths[old]: image for old, image in images.items()}
            script = Script(
                name=name,
                values=[Value(**each.model_dump()) for each in output.values],
                figures={paths[old]: output.figures[old] for old in images},
                trials=[row["row"] for row in self.rows],
            )
            scripts.append(script)
        return scripts, files

    def _ask(self, crew: Crew) -> tuple[list[str], Tree] | None:
        record = self.campaign.record
        context = {TABLE: as_json(self.rows)} | under(
            "evaluator", record.tree(record.start.evaluator)
        )
        for number, (program, name) in enumerate(program_names(record.opening).items(), 1):
            folder = f"programs/{number}-{re.sub('[^A-Za-z0-9]+', '-', name)}"
            context |= under(folder, record.tree(program))
        reruns = sum(rerun.step == "analysis" for rerun in record.all(Rerun))
        key = f"analysis-{hash_values([row['row'] for row in self.rows], reruns)[:6]}"

        def all_run(answer: Scripts, tree: Tree) -> None:
            for name in answer.scripts:
                self._run_checked(tree, name)

        question = Question(
            "analysis",
            key,
            Scripts,
            Tree({}),
            context,
            share=crew.before_paper,
            validate=all_run,
            packages=PACKAGES,
        )
        try:
            result = crew.ask(question, count=len(self.rows))
            if not result.answer:
                return None
            all_run(result.answer, result.workspace)  # A recorded answer has not run here yet.
        except (SpentError, ValueError):
            return None
        return list(dict.fromkeys(result.answer.scripts)), result.workspace

    def _run_checked(self, tree: Tree, name: str) -> tuple[ScriptOutput, Files]:
        """Keeps only what changes when the trials do. Anything else was typed, not measured."""
        if (tree.hash, name) not in self._ran:
            output, images = self._run(tree, name, as_json(self.rows))
            other, other_images = self._run(tree, name, as_json(altered(self.rows)))
            constants = {each.value for each in other.values}
            output.values = [each for each in output.values if each.value not in constants]
            drawn = {n: image for n, image in images.items() if image not in other_images.values()}
            self._ran[tree.hash, name] = output, drawn
        return self._ran[tree.hash, name]

    def _run(self, tree: Tree, name: str, table: bytes) -> tuple[ScriptOutput, Files]:
        if name not in (code := code_of(tree)).files:
            raise ValueError(f"scripts: there is no Python file {name}")
        job = agent_job(
            self.campaign.study, self.campaign.sandbox, Needs(MINUTES, instead=PACKAGES)
        )
        try:
            with Session(self.campaign.sandbox, job) as session:
                session.open(code.files | {TABLE: table})
                status, _, errors = session.run(["python3", f"./{name}"])
                files = session.collect()
        except EndedError as error:
            raise ValueError(f"{name}: {error}") from None
        if status != 0 or isinstance(files, str) or OUTPUT not in files:
            raise ValueError(
                f"{name} ended without {OUTPUT} (exit code {status}):\n{errors[-2000:]}"
            )
        output = parse_answer(ScriptOutput, files[OUTPUT].decode(errors="replace"))
        return output, {path: clean_image(path, files.get(path, b"")) for path in output.figures}


def code_of(tree: Tree) -> Tree:
    """Without whatever the agent's own runs left behind."""
    return Tree({name: data for name, data in tree.files.items() if name.endswith(".py")})


def clean_image(name: str, data: bytes) -> bytes:
    """The pixels alone, so that nothing else in the file reaches TeX or a browser."""
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG"])
        if max(image.size) > MAX_PIXELS:
            raise ValueError
        page = Image.new("RGBA", image.size, "white")
        page.alpha_composite(image.convert("RGBA"))
        page.convert("RGB").save(output := io.BytesIO(), "PNG")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise ValueError(
            f"figures: {name} is not a PNG of at most {MAX_PIXELS} pixels a side"
        ) from None
    return output.getvalue()
