"""A provider's client for pydantic-ai. Each SDK takes a second to import, so only one is."""

import ssl
from contextlib import AbstractAsyncContextManager
from typing import Any

from pydantic_ai.models import Model

from labwright.agents.base import MAX_TOKENS
from labwright.gateway.route import Route

# The gateway is plain HTTP on loopback: no proxy, and no certificates to load for every turn.
LOOPBACK: dict[str, Any] = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
PATIENT: dict[str, Any] = {"max_retries": 0, "timeout": None}

Connection = tuple[Model, AbstractAsyncContextManager[object]]


def connect(route: Route, url: str, token: str) -> Connection:
    return (to_anthropic if route.protocol == "messages" else to_openai)(route, url, token)


def to_anthropic(route: Route, url: str, token: str) -> Connection:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http = DefaultAsyncHttpxClient(**LOOPBACK)
    client = AsyncAnthropic(base_url=url, api_key=token, http_client=http, **PATIENT)
    settings = AnthropicModelSettings(max_tokens=MAX_TOKENS, anthropic_cache=True)
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(route.name, provider=provider, settings=settings), client


def to_openai(route: Route, url: str, token: str) -> Connection:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    http = DefaultAsyncHttpxClient(**LOOPBACK)
    client = AsyncOpenAI(base_url=f"{url}/v1", api_key=token, http_client=http, **PATIENT)
    kind = OpenAIChatModel if route.protocol == "chat" else OpenAIResponsesModel
    return kind(route.name, provider=OpenAIProvider(openai_client=client)), client
