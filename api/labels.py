"""A label for every image of a collection."""

from functools import cached_property
from typing import TYPE_CHECKING

from beholder.api import arguments, feedback
from beholder.api.collection import Collection
from beholder.core.learning.audit import Quality
from beholder.core.names import counted
from beholder.core.workflows.profiles import label_exports, personal
from beholder.core.workflows.profiles.labelling import Label, Labelling

if TYPE_CHECKING:
    import pandas as pd

NAMED = 10


class Labels:
    """A profile's labels for a collection, at one moment."""

    def __init__(self, collection: Collection, labelling: Labelling) -> None:
        self._collection, self._labelling = collection, labelling

    def __repr__(self) -> str:
        return f"<Labels: {self.summary}>"

    @property
    def table(self) -> "pd.DataFrame":
        """A row a file, the likeliest first: `file`, `probability`, `label` and `source`."""
        from beholder.api import tables

        return self._collection._shown(tables.of_values(Label, self._labelling.labels()))

    @property
    def summary(self) -> str:
        """How many images are marked, and how many of the others the model calls relevant."""
        return self._labelling.summary

    @cached_property
    def quality(self) -> Quality | None:
        """Precision and recall with intervals, once an audit is marked on the Concepts page."""
        return self._labelling.quality()

    @property
    def readings(self) -> list[tuple[str, str, str]]:
        """The name, value and interval of each estimate in `quality`, as text."""
        return self._labelling.readings(self.quality) if self.quality else []

    @property
    def audit_notice(self) -> str | None:
        """Why earlier audits give no `quality`, if that is so."""
        return self._labelling.audit_notice

    @property
    def plateau_notice(self) -> str | None:
        """Says so if more marks like the last ones would add little."""
        return personal.plateau_notice(self._labelling.context)

    def save(self, path: arguments.PathLike) -> None:
        """Writes a `.csv`, a `.jsonl` or, without a suffix, a folder of images for each label."""
        home = self._collection.home
        with feedback.working(home.on_progress):
            missing = label_exports.write(self._labelling, arguments.path(path, "path"))
        if missing:
            some = ", ".join(missing[:NAMED]) + ", …" * (len(missing) > NAMED)
            gone = counted(len(missing), "file")
            home.notify(f"{gone} had left the disk and got no copy (see missing.csv): {some}")
