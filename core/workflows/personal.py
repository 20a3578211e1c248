"""A profile's stage 7 model, for the jobs that look into it."""

from beholder.core.personal import plateau
from beholder.core.steering.stage import Stage
from beholder.core.workflows import rankers, suggestions
from beholder.core.workflows.rankers import Fitted
from beholder.core.workflows.ranking import attributes_in_force
from beholder.core.workflows.search import Context


def fitted(context: Context) -> Fitted:
    """With the attributes of the last search, so that it is the model behind what was shown."""
    attributes = attributes_in_force(context, suggestions.last_answer(context))
    return rankers.fitted(context, Stage.PERSONAL, attributes)


def plateau_notice(context: Context) -> str | None:
    change = plateau.recent_change(fitted(context).model)
    if change is None or change >= plateau.SETTLED:
        return None
    moved = f"Your last {plateau.RECENT} marks moved the labels by only {change:.0%}"
    return f"{moved}: more like them will add little."
