"""OpenCode."""

import json

from labwright.agents.command import DUMMY_KEY, GATEWAY, CliAgent, Event, Launch, last
from labwright.gateway.route import Route

CLIENTS = {
    "messages": "@ai-sdk/anthropic",
    "responses": "@ai-sdk/openai",
    "chat": "@ai-sdk/openai-compatible",
}
OFFLINE = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")


class OpenCode(CliAgent):
    package, version = "opencode-ai", "1.19.5"

    def launch(self, route: Route | None, seconds: float) -> Launch:
        assert route
        provider = {
            "npm": CLIENTS[route.protocol],
            "options": {"baseURL": f"{GATEWAY}/v1", "apiKey": DUMMY_KEY},
            "models": {route.name: {"limit": {"context": 200_000, "output": 16_000}}},
        }
        config = {"share": "disabled", "snapshot": False, "provider": {"gateway": provider}}
        return Launch(
            # A title of ours saves the call in which it would make one up.
            arguments=[
                *("run", "--format", "json", "--model", f"gateway/{route.name}"),
                *("--pure", "--title", "turn", "--auto"),
            ],
            env={f"OPENCODE_DISABLE_{name}": "1" for name in OFFLINE},
            home={".config/opencode/opencode.json": json.dumps(config).encode()},
        )

    def conclude(self, events: list[Event]) -> tuple[str, str | None]:
        text = last(events, "text").get("part", {}).get("text", "")
        failure = last(events, "error").get("error")
        return str(text), failure and str(failure.get("data", {}).get("message") or failure)
