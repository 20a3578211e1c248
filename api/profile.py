"""A profile: teaching it, using it, and looking into it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from beholder.api import arguments, feedback
from beholder.api.arguments import Picture, Table
from beholder.api.collection import Collection, SearchOptions, shown
from beholder.core import limits, names
from beholder.core.attributes.attribute import Attribute
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import collections, pictures
from beholder.core.workflows.profiles import personal, profiles
from beholder.core.workflows.search.context import Context

if TYPE_CHECKING:
    import pandas as pd

    from beholder.api.analysis import Analysis, AnalysisOptions
    from beholder.api.classifier import Classifier
    from beholder.api.explanation import Explanation
    from beholder.api.home import Home
    from beholder.api.labels import Labels
    from beholder.core.workflows.profiles import mark_tables


@dataclass(frozen=True)
class Doubt:
    file: str
    doubt: float
    """The chance that the mark is a slip."""
    mark: Judgment


class Profile:
    """What one user's marks and attributes for one concept add up to.

    It always reads what is stored now, so it sees the marks that are made in a running app.
    """

    def __init__(self, home: Home, concept: str, user: str, group: bool = False) -> None:
        self.home, self.group = home, group
        self.concept = names.tidy(arguments.text(concept, "concept"), "concept")
        self.user = names.tidy(arguments.text(user, "user"), "user's name", limits.NAME_CHARACTERS)

    def __repr__(self) -> str:
        stored = profiles.find(self.home, self.user, self.concept)
        counts = [f"{stored.counts[j]:,} {j}" for j in Judgment if stored and stored.counts[j]]
        return f"<Profile {self.concept!r} of {self.user}: {', '.join(counts) or 'no marks'}>"

    @property
    def stored(self) -> profiles.Profile:
        """Its record at this moment."""
        return profiles.require(self.home, self.user, self.concept)

    @property
    def threshold(self) -> float:
        """The probability from which its labels and its classifier call an image relevant."""
        return self.stored.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        profiles.set_threshold(self.stored, arguments.between(value, "threshold", 0, 1))

    def search(
        self,
        collection: Collection | str,
        k: int = 24,
        mode: str = "find",
        *,
        query: str | None = None,
        **options: Unpack[SearchOptions],
    ) -> pd.DataFrame:
        """Images that are not marked yet, with the columns `file` and `score`.

        The mode "find" gives the likeliest, and "teach" those that it would learn most from.
        `query` is other words for the concept. The ranking is recorded in the user's session.
        """
        own = self._collection(collection)
        words, concept = (self.concept, None) if query is None else (query, self.concept)
        return own._table_of(
            own.rank(
                words, k, user=self.user, concept=concept, mode=mode, group=self.group, **options
            )
        )

    def mark(
        self, collection: Collection | str, marks: Mapping[Any, object] | pd.Series | Table
    ) -> mark_tables.Imported:
        """Stores marks, all or none: "relevant", "irrelevant", "unsure", True or False.

        `marks` is a dict or a Series by file, or a table with the columns `file` and `mark`.
        """
        from beholder.core.workflows.profiles import mark_tables

        name = self._collection(collection).name
        if isinstance(marks, Mapping) and not marks:
            return mark_tables.Imported(0, 0, 0, [])
        with arguments.marks_file(marks) as table:
            done = mark_tables.import_table(self.home, name, self.concept, table, self.user)
        self.home.notify(*done.notices)
        if done.contradicted:
            images = names.counted(done.contradicted, "image")
            self.home.notify(f"{images} had differing rows; the last stands.")
        return done

    def add_example(self, image: Picture) -> None:
        """Marks a file or a PIL image as relevant. The home keeps a copy."""
        from beholder.core.workflows.profiles import examples

        examples.join(self.home, self.user, self.concept, keep_picture(self.home, image)[0])

    def marks(self, collection: Collection | str | None = None) -> pd.DataFrame:
        """The marks that stand, with the columns `file` and `mark`, the latest last.

        With a `collection`, only those on its images.
        """
        from beholder.api import tables

        stored = profiles.find(self.home, self.user, self.concept)
        marks = stored.marks if stored else {}
        if collection is None:
            files = pictures.file_names(self.home, list(marks))
        else:
            paths = collections.images_by_path(self._collection(collection).stored)
            files = {image: path for path, image in reversed(paths.items())}
        rows = [(files[image], mark) for image, mark in marks.items() if image in files]
        images = {files[image]: image for image in marks if image in files}
        return shown(self.home, tables.of_rows(rows, "file", "mark"), lambda: images)

    def attributes(self, collection: Collection | str) -> pd.DataFrame:
        """The phrases in force, suggested or the user's own. A negative `weight` pulls away."""
        from beholder.api import tables

        with self._context(collection) as context:
            rows = [
                (each.text, each.weight * (1 if each.positive else -1), each.source, each.rationale)
                for each in personal.fitted(context).attributes
            ]
        return tables.of_rows(rows, "text", "weight", "source", "rationale")

    def set_attribute(self, text: str, weight: float = 1, rationale: str = "") -> None:
        """Pulls towards a phrase, with a weight up to 1, or away from it, down to -1.

        The weight 0 removes the phrase, whoever suggests it later.
        """
        weight = arguments.between(weight, "weight", -1, 1)
        text, rationale = arguments.text(text, "text"), arguments.text(rationale, "rationale")
        attribute = Attribute(text, weight >= 0, abs(weight), rationale)
        profiles.edit_attribute(self.home, self.user, self.concept, attribute)

    def label(self, collection: Collection | str, threshold: float | None = None) -> pd.DataFrame:
        """A row a file, the likeliest first: `file`, `probability`, `label` and `source`.

        The user's own marks are kept. A `threshold` overrides the profile's for this call.
        """
        labels = self.labels(collection, threshold)
        self.home.notify(labels.audit_notice, labels.plateau_notice)
        return labels.table

    def labels(self, collection: Collection | str, threshold: float | None = None) -> Labels:
        """As `label`, but with ways to write the labels, and with how good an audit found them."""
        from beholder.api.labels import Labels
        from beholder.core.workflows.profiles.labelling import Labelling

        if threshold is not None:
            threshold = arguments.between(threshold, "threshold", 0, 1)
        with self._context(collection) as context:
            return Labels(self._collection(collection), Labelling(context, threshold))

    def classifier(self, collection: Collection | str) -> Classifier:
        """The model behind `label`, with its threshold, to save and use without a home."""
        from beholder.api.classifier import Classifier
        from beholder.core.workflows.profiles import classifiers

        with self._context(collection) as context:
            plain = classifiers.classifier(context)
        return Classifier.of(plain, self.home.on_notice, self.home.on_progress)

    def explain(self, collection: Collection | str, image: Picture) -> Explanation:
        """Which marks and phrases give an image its probability.

        `image` is one of the collection's files, any other file, or a PIL image.
        """
        from beholder.api.explanation import Explanation
        from beholder.core.workflows.profiles import explanations

        with self._context(collection) as context, self._image(context, image) as key:
            why = Explanation.of(self.home, context, explanations.explain(context, key))
        self.home.notify(why.warning)
        return why

    def doubts(self, collection: Collection | str) -> pd.DataFrame:
        """Every mark, the likeliest slip first, with the columns `file`, `doubt` and `mark`."""
        from beholder.api import tables

        table = tables.of_values(Doubt, self.doubt_list(collection))
        return self._collection(collection)._shown(table)

    def doubt_list(self, collection: Collection | str) -> list[Doubt]:
        """The plain values behind `doubts`."""
        from beholder.core.workflows.profiles import doubts

        with self._context(collection) as context:
            chances, marks = doubts.doubts(context), context.own_profile.marks
        files = pictures.file_names(self.home, list(chances), context.collection.id)
        return [Doubt(files[image], chance, marks[image]) for image, chance in chances.items()]

    def analyze(self, collection: Collection | str, **options: Unpack[AnalysisOptions]) -> Analysis:
        """Finds where the profile's model disagrees with its marks. The run is stored."""
        from beholder.api import analysis
        from beholder.core.workflows.analysis import runs

        with self._context(collection) as context:
            run = runs.from_profile(context)
        return analysis.Analysis.of(self._collection(collection), run, **options)

    def rename(self, name: str) -> None:
        """Gives the concept another name. It is still searched in the words of its first query."""
        profiles.rename(self.stored, arguments.text(name, "name"))
        self.concept = self.stored.name

    def merge_into(self, other: Profile) -> None:
        """Adds this profile to another of the user's. Where they differ, the later stands."""
        if not (isinstance(other, Profile) and other.home.folder == self.home.folder):
            raise BeholderError("Give another profile from the same home to merge into.")
        profiles.merge(self.stored, other.stored)
        self.concept = other.stored.name

    def delete(self) -> None:
        """Erases its marks, attributes and rankings."""
        profiles.delete(self.stored)

    def _collection(self, collection: Collection | str) -> Collection:
        if isinstance(collection, str):
            return self.home.collection(collection)
        if not isinstance(collection, Collection):
            raise arguments.refusal("collection", "a Collection or its name", collection)
        if collection.home.folder != self.home.folder:
            raise BeholderError(f"{collection.name} is another home's. Add it to {self.home}.")
        return collection

    @contextmanager
    def _context(self, collection: Collection | str) -> Iterator[Context]:
        name = self._collection(collection).name
        with feedback.working(self.home.on_progress) as report:
            yield Context.of_profile(self.home, name, self.concept, self.user, report, self.group)

    @contextmanager
    def _image(self, context: Context, image: Picture) -> Iterator[str]:
        """The image that the collection has under this name, or else one kept for the block."""
        from beholder.core.workflows.profiles import explanations

        own = None
        if isinstance(image, str | os.PathLike):
            path = arguments.path(image, "image")
            try:
                own = explanations.image_of(context, image if isinstance(image, str) else str(path))
            except BeholderError:
                if not path.is_file():
                    raise
        if own:
            yield own
            return
        examples_before = set(self.home.example("any").parent.glob("*"))
        kept, _ = keep_picture(self.home, image)
        try:
            yield kept
        finally:
            if self.home.example(kept) not in examples_before:
                self.home.example(kept).unlink(missing_ok=True)


def keep_picture(home: Home, picture: Picture) -> tuple[str, str]:
    """Copies a file or a PIL image into the home. Gives its image, and a name for it."""
    from beholder.core.workflows.profiles import examples

    name, content = arguments.image_file(picture)
    home.database(create=True)
    return examples.keep_upload(home, name, content), name
