"""Why a profile gives an image its probability."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from beholder.api.collection import shown
from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles import explanations
from beholder.core.workflows.profiles.explanations import Part
from beholder.core.workflows.search.context import Context

if TYPE_CHECKING:
    import pandas as pd

    from beholder.api.home import Home

LISTED = 20


@dataclass(frozen=True)
class Influence:
    file: str
    influence: float
    """On the image's log-odds. A positive one raises them."""
    mark: Judgment


@dataclass(frozen=True, repr=False)
class Explanation:
    probability: float
    parts: list[Part]
    """They add up to the image's log-odds."""
    influences: list[Influence]
    """Of every mark, the largest first."""
    rests_on: list[str]
    """The one or two files without whose marks the label would flip, if there are such."""
    warning: str | None
    _home: "Home" = field(compare=False)
    _images: dict[str, str] = field(compare=False)

    @classmethod
    def of(cls, home: "Home", context: Context, why: explanations.Explanation) -> "Explanation":
        files = pictures.file_names(home, list(why.influences), context.collection.id)
        marks = context.own_profile.marks
        influences = [Influence(files[i], size, marks[i]) for i, size in why.influences.items()]
        fragile = [files[image] for image in why.fragility.images] if why.fragility else []
        warning = why.warning and f"{why.warning} ({', '.join(fragile)})"
        images = {file: image for image, file in files.items()}
        return cls(why.probability, why.parts, influences, fragile, warning, home, images)

    def __repr__(self) -> str:
        lines = [
            f"Probability {self.probability:.1%}. Its log-odds are the sum of:",
            *(f"{part.log_odds:+7.2f}  {part.kind}: {part.text}" for part in self.parts),
            "The marks that move them most:",
            *(f"{m.influence:+7.2f}  {m.mark:<10}  {m.file}" for m in self.influences[:LISTED]),
        ]
        return "\n".join(filter(None, [*lines, self.warning]))

    @property
    def marks(self) -> "pd.DataFrame":
        """The `influences`, with the columns `file`, `influence` and `mark`."""
        from beholder.api import tables

        return shown(self._home, tables.of_values(Influence, self.influences), lambda: self._images)
