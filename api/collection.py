"""A collection: searching it, and measuring models and stages on it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from beholder.api import arguments, feedback
from beholder.api.arguments import Table, Texts
from beholder.core import names
from beholder.core.attributes.attribute import Attribute
from beholder.core.learning.mode import Mode
from beholder.core.learning.simulation import Point, Protocol
from beholder.core.learning.stage import DEFAULT_STAGE, Stage
from beholder.core.workflows.collections import collections, pictures
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Search

if TYPE_CHECKING:
    import pandas as pd

    from beholder.api.analysis import Analysis, AnalysisOptions
    from beholder.api.home import Home
    from beholder.core.workflows.collections.indexing import Indexed


class SearchOptions(TypedDict, total=False):
    """What any search takes. `Collection.rank` explains them."""

    stage: int
    model: str | None
    positive: Texts
    negative: Texts


@dataclass(frozen=True, repr=False)
class Simulation:
    """How well a stage ranked held-out images after a simulated user's marks."""

    points: list[Point]
    """Means over the concepts."""
    points_by_concept: dict[str, list[Point]]

    def __repr__(self) -> str:
        lines = (f"{point.marks:5}  {point.ap:.3f}  {point.p_at_10:.3f}" for point in self.points)
        return "\n".join(["marks     AP   P@10  (on held-out images)", *lines])

    @property
    def curve(self) -> pd.DataFrame:
        """The columns `marks`, `ap` and `p_at_10`."""
        from beholder.api import tables

        return tables.of_values(Point, self.points)

    @property
    def by_concept(self) -> pd.DataFrame:
        """The columns `concept`, `marks`, `ap` and `p_at_10`."""
        from beholder.api import tables

        own = self.points_by_concept
        rows = ((concept, p.marks, p.ap, p.p_at_10) for concept in own for p in own[concept])
        return tables.of_rows(rows, "concept", "marks", "ap", "p_at_10")


class Collection:
    """A named set of images. It always reads what is stored now, whoever changed that."""

    def __init__(self, home: Home, name: str, indexed: Indexed | None = None) -> None:
        self.home, self.name = home, collections.named(home, name).name
        self.indexed = indexed
        """What `Home.add` did, if this came from it: images added, and files skipped."""

    def __repr__(self) -> str:
        size = names.counted(len(self), "image")
        return f"<Collection {self.name!r}: {size} in {self.folder}; {', '.join(self.models)}>"

    def __len__(self) -> int:
        return self.stored.images

    @property
    def stored(self) -> collections.Collection:
        """Its record at this moment."""
        return collections.named(self.home, self.name)

    @property
    def folder(self) -> Path:
        return self.stored.folder

    @property
    def models(self) -> list[str]:
        return list(map(str, self.stored.models))

    @property
    def limit(self) -> int | None:
        return self.stored.subset

    def images(self) -> pd.DataFrame:
        """A row for each file, in the column `file`."""
        from beholder.api import tables

        images = collections.images_by_path(self.stored)
        return self._shown(tables.of_rows(zip(sorted(images)), "file"), images)

    def search(self, query: str, k: int = 24, **options: Unpack[SearchOptions]) -> pd.DataFrame:
        """The best images, with the columns `file` and `score`. No profile steers it."""
        return self._table_of(self.rank(query, k, **options))

    def rank(
        self,
        query: str,
        k: int = 24,
        *,
        user: str | None = None,
        concept: str | None = None,
        mode: str = "find",
        group: bool = False,
        stage: int = DEFAULT_STAGE.value,
        model: str | None = None,
        positive: Texts = None,
        negative: Texts = None,
    ) -> new_rounds.TopResults:
        """The plain values behind a search, with the stage, models and attributes that it used.

        `stage` is the way to rank, and `model` the only one to use. The phrases in `positive` and
        `negative` take the place of suggested attributes. With a `user`, the ranking is recorded.
        """
        given = tuple(
            Attribute(names.tidy(text, "attribute"), is_positive)
            for is_positive, texts in ((True, positive), (False, negative))
            for text in arguments.texts(texts, "positive" if is_positive else "negative")
        )
        asked = Search(
            self.name,
            arguments.text(query, "query"),
            arguments.text_or_none(user, "user"),
            arguments.text_or_none(concept, "concept"),
            arguments.choice(Stage, stage, "stage"),
            None if model is None else arguments.model(model),
            given,
            arguments.choice(Mode, mode, "mode"),
            group,
        )
        with feedback.working(self.home.on_progress) as report:
            found = new_rounds.top_results(self.home, asked, arguments.count(k, "k"), report)
        self.home.notify(*found.notices)
        return found

    def simulate(
        self,
        concepts: Table,
        *,
        stage: int = DEFAULT_STAGE.value,
        mode: str | None = None,
        model: str | None = None,
        noise: float = 0,
    ) -> Simulation:
        """Measures how fast a stage learns from a simulated user. It stores no mark.

        `concepts` has a row `concept`, `file` for each relevant image. Stage 7 teaches unless
        `mode` is "find". `noise` is the share of wrong marks.
        """
        from beholder.core.workflows.search import simulations

        stage = arguments.choice(Stage, stage, "stage")
        protocol = Protocol(
            arguments.choice(Mode, mode or stage.modes[-1], "mode"),
            noise=arguments.between(noise, "noise", 0, 0.5),
        )
        only = None if model is None else arguments.model(model)
        with arguments.table_file(concepts, "concepts") as table:
            truth, left_out = simulations.truth_from_table(self.home, self.name, table)
        with feedback.working(self.home.on_progress) as report:
            played = simulations.simulate(
                self.home, self.name, truth, stage, protocol, only, report
            )
        self.home.notify(left_out, *played.notices)
        return Simulation(played.curve, played.by_concept)

    def analyze(
        self,
        results: Table,
        *,
        name: str | None = None,
        columns: Texts = None,
        truth: str | None = None,
        **options: Unpack[AnalysisOptions],
    ) -> Analysis:
        """Stores a model's results as a run, and finds where the model fails.

        `results` is a table or a stored run's name. `columns` gives each column's role, if the
        header does not. `truth` is the tag that is the true label.
        """
        from beholder.api import analysis

        run = analysis.run_of(self, results, name, columns, truth)
        return analysis.Analysis.of(self, run, **options)

    def study_template(self) -> dict[str, Any]:
        """A design to change and give to `Home.launch`: the baseline against stages 2-7."""
        from beholder.core.studies import design

        return design.template(self.name).model_dump(mode="json", exclude_none=True)

    def remove(self) -> None:
        """Removes the collection. Marks and sessions stay, and so does a folder of your own."""
        collections.remove(self.stored)

    def _table_of(self, found: new_rounds.TopResults) -> pd.DataFrame:
        from beholder.api import tables

        table = tables.of_rows(zip(found.files, found.ranking.scores, strict=True), "file", "score")
        return self._shown(table, dict(zip(found.files, found.ranking.images, strict=True)))

    def _shown(self, table: pd.DataFrame, images: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The table with thumbnails. Without `images` by file, they are looked up when shown."""
        every = functools.cache(lambda: images or collections.images_by_path(self.stored))
        return shown(self.home, table, every)


def shown(home: Home, table: pd.DataFrame, images: Callable[[], Mapping[str, str]]) -> pd.DataFrame:
    """The table, with thumbnails from the home. `images()` gives the image of each file."""
    from beholder.api import tables

    def thumbnail(row: tables.Row) -> bytes | None:
        image = images().get(str(row["file"]))
        return pictures.thumbnail(home, image) if image else None

    return tables.with_images(table, thumbnail)
