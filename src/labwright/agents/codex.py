"""Codex."""

from labwright.agents.command import DUMMY_KEY, GATEWAY, CliAgent, Event, Launch, last
from labwright.gateway.route import Route

# The gateway does the waiting, and turns provider-side search off unless it is asked for.
CONFIG = f"""
model_provider = "gateway"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
plugins = false
apps = false
unbounded_connection_retries = false

[model_providers.gateway]
name = "gateway"
base_url = "{GATEWAY}/v1"
env_key = "GATEWAY_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
"""


class Codex(CliAgent):
    package, version = "@openai/codex", "0.177.4"

    def launch(self, route: Route | None, seconds: float) -> Launch:
        assert route
        return Launch(
            arguments=[
                *("exec", "--json", "--skip-git-repo-check", "--model", route.name),
                *("--dangerously-bypass-approvals-and-sandbox", "-"),
            ],
            env={"GATEWAY_KEY": DUMMY_KEY},
            home={".codex/config.toml": CONFIG.encode()},
        )

    def conclude(self, events: list[Event]) -> tuple[str, str | None]:
        items = [event["item"] for event in events if event.get("type") == "item.completed"]
        failure = last(events, "turn.failed", "turn.completed").get("error")
        return str(last(items, "agent_message").get("text", "")), failure and failure["message"]
