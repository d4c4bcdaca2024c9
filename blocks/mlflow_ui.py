"""MLflow's UI behind a password: `python -m labwright.blocks.mlflow_ui LISTENER`.

Without one, any user of the machine could point a run's artifacts at our files and read them.
"""

import base64
import os
import secrets
import socket
import sys

import uvicorn
from filelock import FileLock
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from labwright.blocks.tracker import MLFLOW_DEFAULTS
from labwright.collector import collect_seldom
from labwright.home import home

LOGIN = "LABWRIGHT_LOGIN"


def guarded(app: ASGIApp, login: str) -> ASGIApp:
    expected = b"Basic " + base64.b64encode(login.encode())

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        given = Headers(scope=scope).get("authorization", "").encode()
        refusal = Response(status_code=401, headers={"www-authenticate": 'Basic realm="Labwright"'})
        return await (app if secrets.compare_digest(given, expected) else refusal)(
            scope, receive, send
        )

    return guard


def serve(listener: int) -> None:
    os.environ.update(MLFLOW_DEFAULTS, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false")
    store = os.environ["MLFLOW_TRACKING_URI"]
    from mlflow import MlflowClient
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = store
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = home("mlflow/artifacts").as_uri()
    with FileLock(home("mlflow") / "setup.lock"):
        MlflowClient(store)  # Makes the tables, while no campaign is doing the same.
    from mlflow.server.fastapi_app import app

    config = uvicorn.Config(guarded(app, os.environ.pop(LOGIN)), log_level="warning", ws="none")
    uvicorn.Server(config).run([socket.socket(fileno=listener)])


if __name__ == "__main__":
    collect_seldom()
    serve(int(sys.argv[1]))
