"""The servers of `labwright up`, as a test drives them: by their API, and in a browser."""

import json
from contextlib import contextmanager
from functools import partial

import requests
from helpers import eventually, labwright, working_in


class Servers:
    def __init__(self, *options, **environment):
        self.options, self.environment = options, environment
        self.remembered = {}
        """What the browser keeps of each login, so that it is typed once."""
        self.up()

    def up(self):
        done = labwright("up", *self.options, "--json", **self.environment)
        assert done.returncode == 0, done.stderr
        self.addresses = json.loads(done.stdout)
        self.url, self.login = self.addresses["prefect"], self.addresses["login"]

    def api(self, path, method="POST", **body):
        auth = tuple(self.login.split(":"))
        send = partial(requests.request, method, f"{self.url}/api/{path}", json=body, auth=auth)
        # Prefect answers 503 while its database is busy, and its own clients try again.
        (response,) = eventually(lambda: [r for r in [send()] if r.status_code != 503], 60, 0.5)
        assert response.ok, response.text
        return response.json() if response.content else None

    def runs(self, prefix):
        """Campaigns that have begun, oldest first."""
        found = self.api("flow_runs/filter", flow_runs={"name": {"like_": prefix}})
        return sorted(found, key=lambda run: run["start_time"] or "~")

    def run_in(self, prefix, *states, count=1, seconds=180):
        """Waits for a campaign to reach one of the states, for the `count`-th time it is run."""

        def reached():
            runs = [run for run in self.runs(prefix) if run["run_count"] >= count]
            wrong = [
                r["state"] for r in runs if r["state_name"] in {"Failed", "Crashed"} - {*states}
            ]
            assert not wrong, wrong
            return next((run for run in runs if run["state_name"] in states), None)

        return eventually(reached, seconds, pause=0.5)

    def artifacts(self, run):
        found = self.api("artifacts/filter", artifacts={"flow_run_id": {"any_": [run["id"]]}})
        return {each["key"].rpartition("-")[2]: each for each in found if each["key"]}

    def events(self, name, run):
        only = {"event": {"name": [f"labwright.campaign.{name}"]}}
        only["resource"] = {"id": [f"prefect.flow-run.{run['id']}"]}
        return self.api("events/filter", filter=only)["events"]

    @contextmanager
    def page(self, browser, path):
        user, password = self.login.split(":")
        with browser.new_context(
            http_credentials={"username": user, "password": password},
            storage_state=self.remembered.get(self.login),
            reduced_motion="reduce",
        ) as tabs:
            tabs.route(lambda url: not url.startswith("http://127.0.0.1"), lambda r: r.abort())
            page = tabs.new_page()
            if self.login not in self.remembered:
                page.goto(self.url)
                page.locator("input[type=password]").fill(self.login)
                page.keyboard.press("Enter")
                page.get_by_role("link", name="Deployments").wait_for()
                self.remembered[self.login] = tabs.storage_state()
            page.goto(f"{self.url}/v2/{path}")
            yield page


@contextmanager
def servers_up(home, *options, **environment):
    try:
        yield Servers(*options, **environment)
    finally:
        assert labwright("down").returncode == 0
    eventually(lambda: not working_in(home / "services"))
