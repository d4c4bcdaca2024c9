"""Asks a provider whether the key and the model are good, at no cost."""

from urllib.parse import quote

import requests

from labwright.errors import InputError
from labwright.gateway.faults import fatal_error
from labwright.gateway.route import SUBSCRIPTION, Route


def ping(route: Route) -> str:
    """What could be confirmed. Raises what would stop a campaign."""
    if route.variable == SUBSCRIPTION:
        return "a subscription's token is first checked by the first call"
    # Compatible servers agree on the list of models, and no more.
    url = route.url("/models" if route.base_url else f"/models/{quote(route.name, safe='')}")
    try:
        response = requests.get(url, auth=route.sign, timeout=15, allow_redirects=False)
    except requests.RequestException as error:
        problem = f"{url} does not answer ({type(error).__name__})"
        remedy = "start the server, or check base_url and the connection"
        raise InputError.at("settings", "model", problem, remedy) from None
    # A key that is limited to model calls may not list models, which gives 403.
    status = response.status_code
    if (status == 401 or (status == 404 and not route.base_url)) and (
        fatal := fatal_error(route, response)
    ):
        raise fatal
    if status != 200:
        return f"the server answers, but would not confirm the model ({status})"
    listed = not route.base_url or route.name in response.text
    return "the key and the model are accepted" if listed else "the server does not list this model"
