"""Settings, read from the environment."""

import re
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field, HttpUrl, PositiveFloat, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from beholder.core.errors import BeholderError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BEHOLDER_", env_ignore_empty=True, frozen=True)

    home: Path = platformdirs.user_data_path("beholder", appauthor=False)
    database_url: SecretStr | None = None
    public_url: Annotated[str, Field(pattern=r"^https?://[^/\s]+/?$")] | None = None
    owner_password: Annotated[SecretStr, Field(min_length=10)] | None = None
    owner_email: str | None = None
    allowed_hosts: str = ""
    device: str | None = None
    sae: str = "published"
    groq_api_key: SecretStr | None = Field(None, validation_alias="GROQ_API_KEY")
    llm_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_model: str = "openai/gpt-oss-120b"
    llm_timeout: PositiveFloat = 15

    @field_validator("database_url")
    @classmethod
    def _postgres(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.match(r"postgres(ql)?(\+\w+)?://", url.get_secret_value()):
            raise ValueError("give it as postgresql://USER:PASSWORD@HOST/DATABASE")
        return url

    @field_validator("public_url")
    @classmethod
    def _as_browsers_write_it(cls, url: str | None) -> str | None:
        """Lower case and without a default port, so that it equals a request's Origin."""
        return url and str(HttpUrl(url)).rstrip("/")

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()


def read_settings(**given: Any) -> Settings:
    """The environment's settings, but for those that are `given`."""
    try:
        return Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BeholderError(f"BEHOLDER_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None
