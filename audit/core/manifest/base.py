"""The base class of everything that is read from a manifest or another settings file."""

from pydantic import BaseModel, ConfigDict


class StrictModel(BaseModel):
    """A misspelt key is an error, never a setting that silently does nothing."""

    model_config = ConfigDict(extra="forbid")
