"""What the grid fetches and sends without a Streamlit run, which may drop quick events."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from core.errors import BeholderError
from core.workflows import marking, pictures

MOST_BYTES = 1_000_000
EVENTS: TypeAdapter[list[marking.MarkEvent]] = TypeAdapter(
    Annotated[list[marking.MarkEvent], Field(max_length=1000)]
)


def _picture(encode: Callable[[str], bytes | None]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        image = request.path_params["image"]
        content = encode(image) if re.fullmatch("[0-9a-f]{64}", image) else None
        if content is None:
            return Response(status_code=404)
        headers = {
            "Cache-Control": "private, max-age=31536000, immutable",
            "Cross-Origin-Resource-Policy": "same-origin",
        }
        return Response(content, media_type="image/jpeg", headers=headers)

    return respond


async def _marks(request: Request) -> Response:
    """Answers only once the marks are committed."""
    if int(request.headers.get("content-length", MOST_BYTES + 1)) > MOST_BYTES:
        return JSONResponse({"error": "Too many marks at once."}, 413)
    try:
        events = EVENTS.validate_json(await request.body())
        return JSONResponse({"refused": await run_in_threadpool(marking.record, events)})
    except ValidationError:
        return JSONResponse({"error": "These are not marks."}, 422)
    except BeholderError as error:
        return JSONResponse({"error": str(error)}, 503)


ROUTES = [
    Route("/beholder/thumbnails/{image}", _picture(pictures.thumbnail)),
    Route("/beholder/images/{image}", _picture(pictures.enlarged)),
    Route("/beholder/marks", _marks, methods=["POST"]),
]
