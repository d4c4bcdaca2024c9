"""`deploy`."""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from pydantic import ValidationError
from slugify import slugify
from tzlocal import get_localzone_name

from labwright.blocks.addresses import DOCKER_POOL, POOL, lasting_addresses
from labwright.blocks.containers import container_job
from labwright.blocks.prefect_client import check_server
from labwright.blocks.prefect_server import uses_lasting_server
from labwright.blocks.settings import Agent
from labwright.campaign.doctor import check_agents, key_variables
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.flows.deployments import (
    TERMINAL,
    Schedule,
    find_deployment,
    first_schedule,
    read_schedule,
    save_schedule,
)
from labwright.flows.entry import series_folder
from labwright.ledger.entries.series import SERIES_USD
from labwright.sandbox.choose import choose_sandbox
from labwright.study.load import Study

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@dataclass(frozen=True)
class Options:
    name: str | None
    cron: str | None
    interval: str | None
    timezone: str | None
    pool: str | None
    runs: Path | None
    secrets: list[str]
    config: str | None
    assignments: list[str]
    now: bool


def deploy(terminal: Terminal, study: Study, options: Options) -> None:
    check_server()
    schedule = schedule_of(study, options.name)
    change(schedule, options)
    kind = pool_type(schedule.pool)
    if kind == "docker":
        schedule.job = container_job(
            [study.folder, *study.data.values()], schedule.runs, schedule.job
        )
    else:
        schedule.job = {} if "volumes" in schedule.job else schedule.job
    check_worker(schedule, kind)
    schedule.runs.mkdir(parents=True, exist_ok=True)
    deployment = save_schedule(schedule, study.spec.title)
    if options.now:
        with get_client(sync_client=True) as client:
            client.create_flow_run_from_deployment(deployment)
    show(terminal, schedule, deployment, options.now)


def schedule_of(study: Study, name: str | None) -> Schedule:
    """The study's deployment as it stands, so that deploying again loses no edit."""
    name = slugify(name or study.folder.name) or "study"
    found = find_deployment(name)
    owner = Path(found.parameters.get("study") or "/") if found else study.folder
    if name == TERMINAL or (owner != study.folder and owner.exists()):
        raise InputError.at("--name", name, "another deployment has this name", "choose your own")
    schedule = read_schedule(found) if found else first_schedule(name, study.folder)
    if schedule.runs == series_folder(schedule.study):  # The study may have been moved.
        schedule.runs = series_folder(study.folder)
    schedule.study = study.folder
    return schedule


def change(schedule: Schedule, options: Options) -> None:
    schedule.settings = load_settings(options.config, options.assignments, schedule.settings)
    if schedule.settings.budget.series_usd is None:  # So that the form shows the cap.
        schedule.settings = schedule.settings.changed({"budget.series_usd": SERIES_USD}, "--set")
    schedule.pool = options.pool or schedule.pool
    schedule.runs = options.runs.resolve() if options.runs else schedule.runs
    for assignment in options.secrets:
        variable, _, block = assignment.partition("=")
        if not variable.isidentifier() or block != slugify(block) or not block:
            remedy = "write VARIABLE=NAME, with the name of a Secret block and not the key"
            raise InputError.at("--secret", "", "it names no variable and block", remedy)
        schedule.secrets[variable] = block
    if options.cron and options.interval:
        raise InputError.at("--interval", "", "it is given with --cron", "keep one of the two")
    if options.cron or options.interval:
        schedule.times = [DeploymentScheduleCreate(schedule=parse_times(options))]
    elif options.timezone:
        raise InputError.at("--timezone", "", "it has no schedule to go with", "add --cron")


def parse_times(options: Options) -> CronSchedule | IntervalSchedule:
    zone = options.timezone or get_localzone_name() or "UTC"
    try:
        if options.cron:
            return CronSchedule(cron=options.cron, timezone=zone)
        return IntervalSchedule(interval=parse_interval(options.interval or ""), timezone=zone)
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("timezone",):
            raise InputError.at("--timezone", zone, "it is unknown", "write Europe/Paris") from None
        remedy = "write minute, hour, day, month and weekday, as in '0 2 * * *'"
        raise InputError.at("--cron", str(options.cron), "it is not valid", remedy) from None


def parse_interval(text: str) -> timedelta:
    number, unit = text[:-1], text[-1:]
    if not (number.isdecimal() and 0 < int(number) < 10**6 and unit in UNITS):
        raise InputError.at("--interval", text, "it is no length of time", "write 30m, 12h or 1d")
    return timedelta(**{UNITS[unit]: int(number)})


def pool_type(name: str) -> str:
    with get_client(sync_client=True) as client:
        try:
            return client.read_work_pool(name).type
        except ObjectNotFound:
            pools = ", ".join(pool.name for pool in client.read_work_pools()) or "none"
    remedy = "run `labwright up --docker`" if name == DOCKER_POOL else f"name one of: {pools}"
    raise InputError.at("--pool", name, "the server has no such work pool", remedy)


def check_worker(schedule: Schedule, kind: str) -> None:
    """What would otherwise first fail at night. Of another machine's worker we know nothing."""
    settings, lasting = schedule.settings, lasting_addresses()
    Agent(secrets=schedule.secrets).export_secrets()
    keys = [name for name in key_variables(settings) if name not in schedule.secrets]
    if kind == "docker":
        missing = [name for name in keys if name not in schedule.job["env"]]
        remedy = "keep the key in a Secret block, and add --secret {}=NAME"
    elif lasting and uses_lasting_server() and schedule.pool == POOL:
        missing = [name for name in keys if name not in lasting.variables]
        remedy = "export {} and run `labwright down` and `up`, or use --secret"
    else:
        return
    for name in missing:
        raise InputError.at(name, "", "the worker does not have it", remedy.format(name))
    if kind != "docker" and os.environ.keys() >= set(keys):
        checks = check_agents(settings, choose_sandbox(settings.sandbox, settings.image))
        if failed := [check.detail for check in checks if not check.passed]:
            raise InputError("\n".join(dict.fromkeys(failed)))


def show(terminal: Terminal, schedule: Schedule, deployment: UUID, now: bool) -> None:
    page = f"{get_current_settings().ui_url}/deployments/deployment/{deployment}"
    budget = schedule.settings.budget
    when = [describe_times(each) for each in schedule.times] + ["now"] * now
    lines = {
        "Runs": "; ".join(when) or "only when you start it",
        "Into": str(schedule.runs),
        "Pool": schedule.pool,
        "Page": page,
    }
    lines["Agent"] = " with ".join(filter(None, [schedule.settings.agent, schedule.settings.model]))
    if schedule.settings.active_roles:
        lines["Spends"] = f"up to ${budget.usd:g} a campaign, and ${budget.series_usd:g} in all"
    terminal.say(f"Deployed {schedule.name}", "bold")
    for name, text in lines.items():
        terminal.say(f"  {name + ':':<8}{text}")
    terminal.answer(
        {"name": schedule.name, "id": str(deployment), "url": page, "runs": lines["Into"]}
    )


def describe_times(times: DeploymentScheduleCreate) -> str:
    rule = times.schedule
    if isinstance(rule, CronSchedule):
        text = f"at '{rule.cron}', {rule.timezone or 'UTC'} time"
    else:
        text = (
            f"every {rule.interval}".removesuffix(", 0:00:00")
            if isinstance(rule, IntervalSchedule)
            else "by its rule"
        )
    return text if times.active else f"{text} (paused)"


def remove(terminal: Terminal, study: Path, name: str | None) -> None:
    check_server()
    name = slugify(name or study.resolve().name) or "study"
    found = find_deployment(name)
    if not found or found.parameters.get("study") != str(study.resolve()):
        raise InputError.at(study, "", f"it has no deployment named {name}", "give its --name")
    with get_client(sync_client=True) as client:
        client.delete_deployment(found.id)
    terminal.say(f"Removed {name}. Its run folders and blocks are kept.")
    terminal.answer({"removed": name})
