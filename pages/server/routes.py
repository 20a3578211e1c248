"""What browsers fetch and send without a Streamlit run, which may drop quick events."""

import re
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from beholder.core.errors import BeholderError
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles import marking
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.core.workflows.studies import taking_part
from beholder.pages.server import access, offers
from beholder.pages.server.served import home

MOST_BYTES = 1_000_000
BATCH: TypeAdapter[list[dict[str, Any]]] = TypeAdapter(
    Annotated[list[dict[str, Any]], Field(max_length=1000)]
)


def _picture(request: Request) -> Response:
    """By an image's hash for those with a pass, and by an item's token for whoever was given it."""
    name, is_enlarged = request.path_params["name"], "/images/" in request.url.path
    content = None
    if re.fullmatch("[0-9a-f]{64}", name) and access.visitor(request.cookies):
        content = (
            pictures.enlarged(home(), name) if is_enlarged else pictures.thumbnail(home(), name)
        )
    content = content or taking_part.item_picture(home(), name, is_enlarged)
    if content is None:
        return Response(status_code=404)
    headers = {
        "Cache-Control": "private, max-age=31536000, immutable",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return Response(content, media_type="image/jpeg", headers=headers)


async def _marks(request: Request) -> Response:
    """Answers only once the marks are committed."""
    if int(request.headers.get("content-length", MOST_BYTES + 1)) > MOST_BYTES:
        return JSONResponse({"error": "Too many marks at once."}, 413)
    try:
        return await run_in_threadpool(_record, BATCH.validate_json(await request.body()), request)
    except ValidationError:
        return JSONResponse({"error": "These are not marks."}, 422)
    except (BeholderError, OSError) as error:
        return JSONResponse({"error": str(error)}, 503)


def _record(sent: list[dict[str, Any]], request: Request) -> Response:
    """Each event is checked alone, so that a malformed one takes no other with it."""
    events, refused = [], []
    for each in sent:
        try:
            events.append(MarkEvent.model_validate(each))
        except ValidationError:
            refused.append(each.get("id"))
    if others := [event for event in events if event.origin != "study"]:
        if (visitor := access.visitor(request.cookies)) is None:
            return JSONResponse(
                {"error": "Reload the page and sign in; they will be sent then."}, 401
            )
        refused += marking.record(home(), others, only_for=visitor.labeller)
    if own := [event for event in events if event.origin == "study"]:
        refused += taking_part.record(home(), own)
    return _shortcut(request) if request.path_params else JSONResponse({"refused": refused})


def _download(request: Request) -> Response:
    offer = offers.downloads.find(request.path_params["token"], access.visitor(request.cookies))
    if offer is None:
        return PlainTextResponse("This download is not on offer. Reload its page.", 404)
    name, content = offer
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Cache-Control": "no-store",
    }
    try:
        return Response(content(), media_type="application/octet-stream", headers=headers)
    except (BeholderError, OSError) as error:
        return PlainTextResponse(str(error), 409)


def _shortcut(request: Request) -> Response:
    """The grid's next view, once its marks are in. On a failure, it asks its page instead."""
    follow = offers.shortcuts.find(request.path_params["token"], access.visitor(request.cookies))
    if follow is None:
        return Response(status_code=404)
    # Stated, or the middleware would spend longer compressing JPEGs than sending them.
    plain = {"Content-Encoding": "identity"}
    return JSONResponse(follow(request.path_params["view"]), headers=plain)


def _enter(request: Request) -> Response:
    held = access.pass_for(request.path_params["token"])
    if held is None:
        return PlainTextResponse("This link does not work any more. Ask for a new one.", 403)
    response = RedirectResponse("../../")
    is_https = (home().settings.public_url or "").startswith("https:")
    response.set_cookie(access.COOKIE, held, access.PASS_SECONDS, httponly=True, secure=is_https)
    return response


def _leave(request: Request) -> Response:
    access.end_pass(request.cookies.get(access.COOKIE, ""))
    response = RedirectResponse("../auth/logout" if access.has_oidc() else "../")
    response.delete_cookie(access.COOKIE)
    return response


ROUTES = [
    Route("/beholder/thumbnails/{name}", _picture),
    Route("/beholder/images/{name}", _picture),
    Route("/beholder/marks", _marks, methods=["POST"]),
    Route("/beholder/downloads/{token}", _download),
    Route("/beholder/shortcuts/{token}/{view}", _marks, methods=["POST"]),
    Route("/beholder/enter/{token}", _enter),
    Route("/beholder/leave", _leave),
]
