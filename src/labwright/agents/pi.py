"""Pi."""

import json

from labwright.agents.command import DUMMY_KEY, GATEWAY, CliAgent, Event, Launch
from labwright.gateway.route import Route

APIS = {
    "messages": "anthropic-messages",
    "responses": "openai-responses",
    "chat": "openai-completions",
}


class Pi(CliAgent):
    package, version = "@earendil-works/pi-coding-agent", "1.11.0"

    @property
    def remedy(self) -> str:  # type: ignore[override]
        return f"with Node 22.19 or later, {super().remedy}"

    def launch(self, route: Route | None, seconds: float) -> Launch:
        assert route
        provider = {
            "baseUrl": GATEWAY if route.protocol == "messages" else f"{GATEWAY}/v1",
            "api": APIS[route.protocol],
            "apiKey": DUMMY_KEY,
            "models": [{"id": route.name}],
        }
        return Launch(
            arguments=["--print", "--mode", "json", "--model", f"gateway/{route.name}"],
            env={"PI_OFFLINE": "1"},
            home={
                ".pi/agent/models.json": json.dumps({"providers": {"gateway": provider}}).encode(),
                ".pi/agent/settings.json": b'{"retry": {"maxRetries": 1}}',
            },
        )

    def conclude(self, events: list[Event]) -> tuple[str, str | None]:
        # It exits 0 after any error, so only its last message tells.
        messages = [event["message"] for event in events if event.get("type") == "message_end"]
        final: Event = next(
            (each for each in reversed(messages) if each["role"] == "assistant"), {}
        )
        if final.get("stopReason") == "error":
            return "", str(final.get("errorMessage"))
        return "".join(part.get("text", "") for part in final.get("content", [])), None
