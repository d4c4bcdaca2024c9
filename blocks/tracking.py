"""Where a campaign's metrics go."""

import os

from prefect.blocks.core import Block
from pydantic import Field, SecretStr

from labwright.home import home


def own_store() -> str:
    return f"sqlite:///{home('mlflow') / 'mlflow.db'}"


class Tracking(Block):
    """The MLflow store that mirrors campaigns' ledgers."""

    _block_type_name = "Labwright Tracking"

    uri: SecretStr | None = Field(
        default=None,
        description="An MLflow tracking URI. Else MLFLOW_TRACKING_URI, else Labwright's own.",
    )
    experiment: str | None = Field(
        default=None, description="The experiment. Else the study's title."
    )

    def chosen_uri(self) -> str | None:
        """None when the user has named no store."""
        return self.uri.get_secret_value() if self.uri else os.environ.get("MLFLOW_TRACKING_URI")

    def resolved_uri(self) -> str:
        return self.chosen_uri() or own_store()
