"""Claude Code."""

from labwright.agents.command import DUMMY_KEY, GATEWAY, CliAgent, Event, Launch, last
from labwright.gateway.route import Route

TOOLS = "Bash,Edit,Write,Read,Glob,Grep"


class Claude(CliAgent):
    package, version = "@anthropic-ai/claude-code", "2.1.358"

    def launch(self, route: Route | None, seconds: float) -> Launch:
        assert route
        milliseconds = str(int(seconds * 1000))
        return Launch(
            # A list of tools, since its flag for no approvals is refused to root in a container.
            arguments=[
                *("--print", "--output-format", "stream-json", "--verbose", "--model", route.name),
                *("--permission-mode", "dontAsk", "--tools", TOOLS, "--allowedTools", TOOLS),
            ],
            env={
                "ANTHROPIC_BASE_URL": GATEWAY,
                "ANTHROPIC_API_KEY": DUMMY_KEY,
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_MAX_RETRIES": "1",  # The gateway does the waiting.
                "API_TIMEOUT_MS": milliseconds,
                "BASH_DEFAULT_TIMEOUT_MS": milliseconds,
                "BASH_MAX_TIMEOUT_MS": milliseconds,
            },
        )

    def conclude(self, events: list[Event]) -> tuple[str, str | None]:
        # It calls a run a success even when `is_error` is set.
        result = last(events, "result")
        text = str(result.get("result", ""))
        return ("", text or "it reported an error") if result.get("is_error") else (text, None)
