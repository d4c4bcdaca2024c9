"""The commands and their options. Each imports what it needs late, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from labwright import __version__
from labwright.cli import bench, operation
from labwright.cli.options import (
    CHECKING,
    MAKING,
    RUNNING,
    Config,
    Data,
    Json,
    Run,
    Set,
    SetAgent,
    Study,
    set_option,
)
from labwright.cli.terminal import reporting
from labwright.collector import collect_seldom

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def labwright(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Print the version.")
    ] = False,
) -> None:
    """Searches for a better program, and writes a paper that states only what was measured.

    A study is a folder with a question, a baseline program and an evaluator.
    A campaign is one run on it. To start: labwright new my-study
    """


@app.command(rich_help_panel=MAKING)
def new(
    study: Study,
    kind: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Copy an example: tabular, forecast, optimiser, kernel, control, trainer, "
            "digits, ood or circles.",
        ),
    ] = "starter",
    as_json: Json = False,
) -> None:
    """Make a small working study to start from."""
    from labwright.cli import studies

    with reporting(as_json) as terminal:
        studies.new(terminal, study, kind)


@app.command(rich_help_panel=MAKING)
def draft(
    outline: Annotated[
        str | None,
        typer.Argument(
            metavar="OUTLINE", help="A few sentences, a file of them, or an imported study."
        ),
    ] = None,
    data: Data = None,
    paper: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A paper to improve on: PDF, LaTeX or Markdown. Needs --code."
        ),
    ] = None,
    code: Annotated[
        Path | None, typer.Option(metavar="REPO", help="The folder of that paper's code.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="STUDY", help="The study folder. Default: in ./studies.")
    ] = None,
    config: Config = None,
    assignments: SetAgent = None,
    as_json: Json = False,
) -> None:
    """Have an agent write a study, which the harness runs and another agent judges."""
    from labwright.campaign.drafter.material import gather
    from labwright.cli import drafting
    from labwright.configure import load_settings

    with reporting(as_json) as terminal:
        settings = load_settings(config, assignments or [])
        drafting.draft(terminal, gather(outline, data, paper, code), out, settings)


@app.command("import", rich_help_panel=MAKING)
def import_task(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The other system's task folder.")],
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The study folder to make.")],
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to improve, if the task does not say.")
    ] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="max|min", help="Whether higher or lower is better.")
    ] = None,
    assignments: Annotated[list[str] | None, set_option("limits.seconds=90")] = None,
    as_json: Json = False,
) -> None:
    """Make a study of a task for OpenEvolve, ShinkaEvolve, InternAgent or an AI Scientist."""
    from labwright.cli import importing

    with reporting(as_json) as terminal:
        importing.run(terminal, path, out, metric, goal, assignments or [])


@app.command(rich_help_panel=MAKING)
def ideas(
    source: Annotated[
        str, typer.Argument(metavar="STUDY|OUTLINE", help="A study, a text file, or the text.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The ideas' folder. Give it again to go on. Default: in ./ideas."
        ),
    ] = None,
    feedback: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your view of the ideas in --out so far.")
    ] = None,
    config: Config = None,
    assignments: SetAgent = None,
    as_json: Json = False,
) -> None:
    """Survey the literature, evolve a pool of ideas, and write up the best. Runs no trial."""
    from labwright.cli import ideation

    with reporting(as_json) as terminal:
        ideation.run(terminal, source, out, feedback, config, assignments or [])


@app.command(rich_help_panel=MAKING)
def evaluate(
    study: Study,
    program: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Score this program, not the baseline.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="The trial's seed.")
    ] = 0,
    assignments: Annotated[list[str] | None, set_option("sandbox=docker")] = None,
    as_json: Json = False,
) -> None:
    """Score a program once on the search data, with every check for cheating."""
    from labwright.cli import studies

    with reporting(as_json) as terminal:
        studies.evaluate(terminal, study, program, seed, assignments or [])


@app.command(rich_help_panel=RUNNING)
def run(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="The study's folder, or an outline to draft.")
    ],
    data: Data = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run folder. Default: under ./runs.")
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="RUN", help="Build on this earlier campaign's best programs."
        ),
    ] = None,
    config: Config = None,
    assignments: Set = None,
    plan: Annotated[
        bool,
        typer.Option(
            "--plan", help="Only forecast the trials, the time and the smallest detectable gain."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a campaign: search, final evaluation, paper, audit and review."""
    from labwright.cli.starting import starting_point

    with reporting(as_json) as terminal:
        if not (start := starting_point(terminal, study, data, config, assignments or [], out)):
            return
        if plan:
            from labwright.cli import plans

            plans.plan(terminal, start.study, previous, config, start.assignments)
        else:
            from labwright.cli import campaigns

            campaigns.run(terminal, start.study, out, previous, config, start.assignments)


@app.command(rich_help_panel=RUNNING)
def resume(run: Run, assignments: Set = None, as_json: Json = False) -> None:
    """Continue a campaign. No recorded trial runs again."""
    from labwright.cli import campaigns

    with reporting(as_json) as terminal:
        campaigns.resume(terminal, run, assignments or [])


@app.command(rich_help_panel=RUNNING)
def rerun(
    run: Run,
    step: Annotated[
        str,
        typer.Argument(metavar="STEP", help="Such as final_evaluation or writing."),
    ],
    assignments: Set = None,
    reopen: Annotated[
        bool,
        typer.Option("--reopen", help="Allow another look at the final data. The paper counts it."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Repeat one step and what depends on it."""
    from labwright.cli import campaigns

    with reporting(as_json) as terminal:
        campaigns.resume(terminal, run, assignments or [], step, reopen)


@app.command(rich_help_panel=CHECKING)
def audit(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A run folder, or any paper with its code.")
    ],
    expect: Annotated[
        str | None,
        typer.Option(
            metavar="HASH", help="Fail unless the ledger's head is this, as the paper prints it."
        ),
    ] = None,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="STUDY", help="Also run a few trials again on this study."),
    ] = None,
    assignments: SetAgent = None,
    as_json: Json = False,
) -> None:
    """Check a paper against its code and results. --set agent=NAME adds an audit agent."""
    from labwright.cli import audits

    with reporting(as_json) as terminal:
        audits.audit(terminal, path, expect, replay, assignments or [])


@app.command(rich_help_panel=CHECKING)
def review(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", help="A run folder, a paper's file, or a folder with paper and code."
        ),
    ],
    code: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of the paper's code and logs.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The review's folder. Default: in ./reviews.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="SKILL",
            help="Only one part of a review: equations, experiments, weaknesses or critique.",
        ),
    ] = None,
    critiqued: Annotated[
        Path | None,
        typer.Option("--review", metavar="FILE", help="The review for --only critique."),
    ] = None,
    config: Config = None,
    assignments: SetAgent = None,
    as_json: Json = False,
) -> None:
    """Have referees, a sceptic and an editor review a paper against its code."""
    from labwright.cli import reviews
    from labwright.configure import load_settings

    with reporting(as_json) as terminal:
        settings = load_settings(config, assignments or [])
        if only is None and not critiqued:
            reviews.review(terminal, path, code, out, settings)
        else:
            reviews.one_skill(terminal, path, code, out, settings, only or "critique", critiqued)


@app.command(rich_help_panel=CHECKING)
def doctor(
    study: Annotated[
        Path | None, typer.Argument(metavar="STUDY", help="A study to check too.")
    ] = None,
    config: Config = None,
    assignments: SetAgent = None,
    as_json: Json = False,
) -> None:
    """Check the sandbox, TeX, agents, keys and models, without spending anything."""
    from labwright.cli import checkup

    with reporting(as_json) as terminal:
        checkup.doctor(terminal, study, config, assignments or [])


app.add_typer(operation.app)
app.add_typer(bench.app, name="bench", rich_help_panel=CHECKING)


def main() -> None:
    collect_seldom()
    app(prog_name="labwright")
