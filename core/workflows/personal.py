"""A profile's stage 7 model, for the jobs that look into it."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from core.attributes.attribute import Attribute
from core.personal import plateau
from core.personal.model import Personal
from core.steering.stage import Stage
from core.workflows import suggestions
from core.workflows.home import home
from core.workflows.ranking import attributes_in_force
from core.workflows.search import Context

KEPT = 4


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Personal
    images: list[str]
    """The marked images, in the model's order."""
    attributes: tuple[Attribute, ...]


_recent: OrderedDict[object, Fitted] = OrderedDict()
_lock = threading.Lock()


def fitted(context: Context) -> Fitted:
    """With the attributes of the last search, so that it is the model behind what was shown."""
    attributes = attributes_in_force(context, suggestions.last_answer(context))
    marks = tuple(tuple(each.fitted.items()) for each in [context.profile, *context.group] if each)
    key = (
        home(),
        context.collection,
        context.models,
        context.search.query,
        context.example,
        attributes,
        marks,
    )
    with _lock:
        found = _recent.pop(key, None)
    if found is None:
        ranker, images = context.ranker(Stage.PERSONAL, attributes)
        found = Fitted(ranker.model, images, attributes)
    with _lock:
        _recent[key] = found
        if len(_recent) > KEPT:
            _recent.popitem(last=False)
    return found


def plateau_notice(context: Context) -> str | None:
    change = plateau.recent_change(fitted(context).model)
    if change is None or change >= plateau.SETTLED:
        return None
    moved = f"Your last {plateau.RECENT} marks moved the labels by only {change:.0%}"
    return f"{moved}: more like them will add little."
