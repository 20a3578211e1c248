"""A profile's stage 7 model, for the jobs that look into it."""

from beholder.core.learning import plateau
from beholder.core.learning.stage import Stage
from beholder.core.workflows.search import fitting, suggestions
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.fitting import Fitted
from beholder.core.workflows.search.ranking import attributes_in_force


def fitted(context: Context) -> Fitted:
    """With the attributes of the last search, so that it is the model behind what was shown."""
    attributes = attributes_in_force(context, suggestions.last_answer(context))
    return fitting.fitted(context, Stage.PERSONAL, attributes, references=context.references)


def plateau_notice(context: Context) -> str | None:
    change = plateau.recent_change(fitted(context).model)
    if change is None or change >= plateau.SETTLED:
        return None
    moved = f"Your last {plateau.RECENT} marks moved the labels by only {change:.0%}"
    return f"{moved}: more like them will add little."
