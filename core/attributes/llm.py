"""Asking Groq, or an OpenAI-compatible server that stands in for it."""

from contextlib import suppress
from typing import Any

import groq
from groq.types.chat import ChatCompletion

from beholder.core.attributes.prompt import INSTRUCTIONS, Reply, reply_schema
from beholder.core.errors import BeholderError
from beholder.core.settings import Settings


class RateLimitError(BeholderError):
    """The server asks for a pause of so many seconds."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def ask(question: str, settings: Settings) -> Reply:
    """The validated reply. A failure's message never quotes the server, which may echo the key."""
    server = "The LLM server" if settings.llm_url else "Groq"
    try:
        completion = _complete(question, settings)
        return Reply.model_validate_json(completion.choices[0].message.content or "")
    except groq.APITimeoutError:
        fault = f"did not answer within {settings.llm_timeout:g} s"
    except groq.APIConnectionError:
        fault = "could not be reached"
    except groq.RateLimitError as error:
        fault = "has reached its rate limit"
        with suppress(KeyError, ValueError):
            seconds = float(error.response.headers["retry-after"])
            raise RateLimitError(f"{server} {fault}.", seconds) from None
    except groq.APIStatusError as error:
        fault = _refusal(error, settings)
    except (groq.APIError, AttributeError, LookupError, TypeError, ValueError):
        fault = "sent a reply that was not valid"
    raise BeholderError(f"{server} {fault}.")


def _complete(question: str, settings: Settings) -> ChatCompletion:
    # Groq's key goes to Groq alone.
    key = settings.llm_api_key if settings.llm_url else settings.groq_api_key
    body: dict[str, Any] = {
        "model": settings.llm_model,
        "messages": [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": question},
        ],
        "temperature": 0,
        # Ollama and llama.cpp's Python server know only the older name.
        "max_tokens" if settings.llm_url else "max_completion_tokens": 2500,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "attributes", "strict": True, "schema": reply_schema()},
        },
    }
    if "gpt-oss" in settings.llm_model:
        body["reasoning_effort"] = "low"
    with groq.Groq(
        api_key=key.get_secret_value() if key else "none",
        base_url=settings.llm_url,
        timeout=settings.llm_timeout,
        max_retries=0,
    ) as client:
        # The client's own method always uses Groq's path, which other servers lack.
        path = "/chat/completions" if settings.llm_url else "/openai/v1/chat/completions"
        return client.post(path, body=body, cast_to=ChatCompletion)


def _refusal(error: groq.APIStatusError, settings: Settings) -> str:
    body = str(error.body)
    if error.status_code in (401, 403):
        return "refused the key"
    # Ollama's refusal has no code, only a message that names the model.
    is_unknown = error.status_code == 404 and "model" in body
    if is_unknown or "model_not_found" in body or "model_decommissioned" in body:
        return f"does not offer the model {settings.llm_model} (set BEHOLDER_LLM_MODEL to another)"
    if "json_validate_failed" in body:
        return "sent a reply that was not valid"
    return f"answered with HTTP {error.status_code}"
