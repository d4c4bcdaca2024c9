"""What an agent may ask of a provider. Everything else in a request passes untouched."""

import json
from dataclasses import dataclass
from typing import Any

from labwright.gateway.route import Protocol, Route
from labwright.guest.proxy import Request

PATHS: dict[str, dict[str, Protocol | None]] = {
    "anthropic": {"/messages": "messages", "/messages/count_tokens": None},
    "openai": {
        "/responses": "responses",
        "/responses/compact": "responses",
        "/chat/completions": "chat",
    },
}
HEADERS = ("accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta", "x-app")
# Tools that the agent runs itself. Any other runs at the provider, and may reach the web.
LOCAL_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "tool_search")
LOCAL_TOOL_FAMILIES = ("bash_", "text_editor_", "memory_", "tool_search_")
WEB_FIELDS = ("mcp_servers", "container", "web_search_options", "plugins", "prompt")
# These buy another price than the one that we count, or work that outlives the call.
PRICE_FIELDS = ("service_tier", "speed", "background", "n", "models", "fallbacks")
URL_FIELDS = ("url", "image_url", "file_url")
MEDIA = ("url", "image_url", "input_image", "input_file")


class RefusedError(Exception):
    pass


@dataclass(frozen=True)
class Screened:
    path: str
    protocol: Protocol | None
    """None for a call that costs nothing."""
    headers: dict[str, str]
    body: bytes
    streams: bool


def screen(request: Request, route: Route, web: bool) -> Screened:
    path, _, query = request.path.removeprefix("/v1").partition("?")
    if request.method != "POST" or path not in PATHS[route.provider]:
        raise RefusedError(f"only calls to {route.model} are forwarded")
    try:
        body = json.loads(request.body)
        body = {key: body[key] for key in body.keys() - PRICE_FIELDS} | {"model": route.name}
        body = body if web else without_web(body)
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise RefusedError("the body is not a request in JSON") from None
    protocol = PATHS[route.provider][path]
    if protocol == "chat" and body.get("stream"):
        body["stream_options"] = {"include_usage": True}
    headers = {name: request.headers[name] for name in HEADERS if name in request.headers}
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise RefusedError("a header is not plain text")
    path += "?beta=true" if query == "beta=true" else ""
    data = json.dumps(dict(sorted(body.items()))).encode()
    return Screened(
        path,
        protocol,
        headers | {"content-type": "application/json"},
        data,
        bool(body.get("stream")),
    )


def without_web(body: dict[str, Any]) -> dict[str, Any]:
    conversation = body.get("messages") or body.get("input")
    if names_a_url(conversation):
        raise RefusedError("the provider may not fetch a URL: send the content itself")
    # Codex sends its tools as an item of the input.
    for holder in [body, *(conversation if isinstance(conversation, list) else [])]:
        keep_local_tools(holder)
    return {key: value for key, value in body.items() if key not in WEB_FIELDS}


def keep_local_tools(holder: dict[str, Any]) -> None:
    if holder.get("tools"):
        holder["tools"] = [
            tool for tool in holder["tools"] if is_local(tool.get("type") or "custom")
        ]
        for tool in holder["tools"]:
            keep_local_tools(tool)


def is_local(kind: str) -> bool:
    return kind in LOCAL_TOOLS or kind.startswith(LOCAL_TOOL_FAMILIES)


def names_a_url(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(names_a_url, value))
    if not isinstance(value, dict) or value.get("type") == "tool_use":
        return False
    targets = [value.get(name) for name in URL_FIELDS] if value.get("type") in MEDIA else []
    urls = [target.get("url") if isinstance(target, dict) else target for target in targets]
    remote = any(url and not str(url).startswith("data:") for url in urls)
    return remote or any(map(names_a_url, value.values()))
