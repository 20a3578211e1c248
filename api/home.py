"""Opening a home, and all that is done with a home as a whole."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike, Picture, Table, Texts
from beholder.api.collection import Collection
from beholder.api.profile import Profile, keep_picture
from beholder.api.study import Study, design_of
from beholder.core.errors import BeholderError
from beholder.core.images import folders
from beholder.core.names import counted
from beholder.core.progress import Report
from beholder.core.settings import Settings, read_settings
from beholder.core.tables.matching import Files
from beholder.core.workflows import home as workflow
from beholder.core.workflows.collections import collections, defining, indexing, tag_tables
from beholder.core.workflows.profiles import examples, profiles
from beholder.core.workflows.search.suggestions import NO_KEY
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.core.workflows.sessions.metrics import Mean, Score
from beholder.core.workflows.storage import backups, export_folders, exports, merging, moving
from beholder.core.workflows.studies import lifecycle

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class SessionSummary:
    session: sessions.Session
    marks: dict[str, int]
    """How many images were marked, by concept."""
    metrics: dict[str, Mean]
    """By condition."""
    rankings: list[Score]


def open(
    path: PathLike | None = None,
    *,
    database_url: str | None = None,
    on_notice: Callable[[str], object] = feedback.warn,
    on_progress: Report | None = None,
) -> "Home":
    """Opens the home in a folder or, without one, the home that the app and the commands use.

    The first write creates it. `on_notice(text)` takes the place of warnings, and
    `on_progress(step, done, total)` that of progress bars.
    """
    own: dict[str, object] = {}
    if path is not None:
        folder = arguments.path(path, "path").resolve()
        if folder.exists() and not folder.is_dir():
            raise BeholderError(f"{folder} is a file. A home is a folder.")
        if folder != read_settings().home:  # The environment's addresses are another home's.
            own = {"home": folder, "database_url": None, "public_url": None}
    if database_url is not None:
        own["database_url"] = arguments.text(database_url, "database_url")
    return Home(read_settings(**own), on_notice, on_progress)


class Home(workflow.Home):
    """Where one installation keeps everything. `beholder.open` gives one."""

    def __init__(
        self,
        settings: Settings,
        on_notice: Callable[[str], object] = feedback.warn,
        on_progress: Report | None = None,
    ) -> None:
        super().__init__(settings)
        self.on_notice, self.on_progress = on_notice, on_progress
        self._has_told_of_key = False

    def __repr__(self) -> str:
        return f"Home({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self,
        name: str,
        folder: PathLike,
        *,
        model: Texts = None,
        tags: "Table | None" = None,
        vectors: PathLike | Iterable[PathLike] | None = None,
        limit: int | Literal["as before"] | None = "as before",
        ray: str | None = None,
    ) -> Collection:
        """Indexes a folder as a collection. Called again, it refreshes, and adds the models given.

        `vectors` has a file of ready vectors for each model. `limit` takes a random subset, and
        None lifts an earlier limit. `ray` is the address of a cluster to embed on.
        """
        name, folder = arguments.text(name, "name"), arguments.path(folder, "folder")
        models = [arguments.model(each) for each in arguments.several(model)]
        ready = [arguments.path(each, "vectors") for each in arguments.several(vectors)]
        if limit not in (None, "as before"):
            limit = arguments.count(limit, "limit")
        ray = arguments.text_or_none(ray, "ray")

        is_frame = arguments.is_pandas(tags, "DataFrame")
        file = None if tags is None or is_frame else arguments.path(tags, "tags")
        with feedback.working(self.on_progress) as report, ExitStack() as stack:
            if is_frame:  # It is checked first, and stored once there is a collection to hold it.
                table = stack.enter_context(arguments.table_file(tags, "tags"))
                defining.require_images(self, folder)
                tag_tables.check(table, Files(folders.image_paths(folder, self.cache), folder))
            done = indexing.add(self, name, folder, models, limit, file, ready, report, ray)
            if is_frame:
                unused = indexing.keep_tags(collections.named(self, name), table, report).unused
                done = replace(done, unused=list(dict.fromkeys(done.unused + unused)))
        added = Collection(self, name, done)
        reasons = {each.file: each.reason for each in done.skipped}
        self.notify(feedback.skipped_notice(reasons), *done.notices)
        if limit == "as before" and added.limit:
            self.notify(f"{name} keeps its earlier limit of {added.limit:,}: limit=None lifts it.")
        return added

    def collection(self, name: str) -> Collection:
        """The collection that was added under this name."""
        return Collection(self, arguments.text(name, "collection"))

    def collections(self) -> list[Collection]:
        return [Collection(self, each.name) for each in collections.every(self)]

    def profile(self, concept: str, user: str, *, group: bool = False) -> Profile:
        """A user's profile of a concept. Its first search or mark creates it.

        With `group`, it starts from other users' profiles of the concept.
        """
        return Profile(self, concept, user, group)

    def profile_like(self, image: Picture, user: str) -> Profile:
        """Starts a profile from an example image, in the place of words."""
        user, (kept, name) = arguments.text(user, "user"), keep_picture(self, image)
        return self.profile(examples.start(self, user, kept, name), user)

    def profiles(self, user: str | None = None) -> list[Profile]:
        """The profiles that have marks or attributes: one user's, or everyone's."""
        users = profiles.user_names(self) if user is None else [arguments.text(user, "user")]
        return [self.profile(name, each) for each in users for name in profiles.taught(self, each)]

    def sessions(self, user: str | None = None) -> "pd.DataFrame":
        """A row a session, the newest first, with how many images were marked in it."""
        from beholder.api import tables

        found = self.session_summaries(user)
        table = tables.of_values(sessions.Session, (each.session for each in found))
        return table.assign(marks=[sum(each.marks.values()) for each in found])

    def metrics(self, user: str | None = None) -> "pd.DataFrame":
        """A row for each ranking that is scored, with its session, P@k and nDCG@10."""
        from beholder.api import tables

        scores = (score for each in self.session_summaries(user) for score in each.rankings)
        return tables.of_values(Score, scores)

    def session_summaries(self, user: str | None = None) -> list[SessionSummary]:
        """The plain values behind `sessions` and `metrics`, with each condition's means."""
        found = sessions.matching(self, sessions.Filter(arguments.text_or_none(user, "user")))
        made = sessions.marks_made(self, found)
        scores = metrics.scores(rounds.of_sessions(self, (session.id for session in found)))
        by_session = metrics.grouped(scores, lambda score: score.session)
        return [
            SessionSummary(session, made[session.id], metrics.by_condition(own), own)
            for session in found
            for own in [by_session.get(session.id, [])]
        ]

    def save_session(self, user: str, name: str = "", notes: str = "") -> None:
        """Names and closes the user's open session. Its marks were stored when they were made."""
        session = sessions.current(self, arguments.text(user, "user"))
        if session is None:
            raise BeholderError(f"{user} has no open session.")
        name, notes = arguments.text(name, "name"), arguments.text(notes, "notes")
        sessions.save(self, session.id, name, notes)

    def export(self, folder: PathLike, format: str = "csv", user: str | None = None) -> list[str]:
        """Writes marks, rankings and metrics as `csv` or `trec`. Gives the files' names."""
        form = arguments.choice(exports.Format, format, "format")
        chosen = sessions.Filter(arguments.text_or_none(user, "user"))
        with feedback.working(self.on_progress):
            return export_folders.write(self, arguments.path(folder, "folder"), form, chosen)

    def import_export(self, path: PathLike, as_user: str | None = None) -> merging.Merged:
        """Merges a CSV export's folder or zip. What is here already is left alone."""
        as_user = arguments.text_or_none(as_user, "as_user")
        with feedback.working(self.on_progress):
            return merging.merge(self, arguments.path(path, "path"), as_user)

    def backup(self, file: PathLike) -> None:
        """Copies the database, the uploads and the vectors to one zip."""
        with feedback.working(self.on_progress):
            backups.backup(self, arguments.path(file, "file"))

    def restore(
        self, file: PathLike, confirm: Callable[[str], None] | None = None
    ) -> backups.Restored:
        """Puts everything back as it was at a backup, and keeps the database from before aside.

        `confirm` is told what would go, and raises to stop.
        """
        with feedback.working(self.on_progress):
            done = backups.restore(self, arguments.path(file, "file"), confirm)
        if done.withdrawn:
            self.notify(f"Left out {counted(done.withdrawn, 'participant')} who withdrew.")
        if done.lost_marks:
            self.notify(f"Took out {counted(done.lost_marks, 'mark')} that the backup lacks.")
        return done

    def move_to_postgres(self) -> int:
        """Moves the SQLite file's rows to the home's `database_url`. Gives their number."""
        return moving.to_postgres(self)

    def launch(self, design: PathLike | Mapping[str, Any]) -> Study:
        """Freezes a design, from a TOML file or a dict, and opens its study."""
        with feedback.working(self.on_progress) as report:
            study, notices = lifecycle.launch(self, design_of(design), report)
        self.notify(*notices)
        return self.study(study.design.name)

    def study(self, name: str) -> Study:
        return Study(self, arguments.text(name, "name"))

    def studies(self) -> list[Study]:
        return [self.study(each.design.name) for each in lifecycle.every(self)]

    def notify(self, *notices: str | None) -> None:
        """Passes notices to `on_notice`. That no LLM is set up is said only once."""
        for notice in filter(None, notices):
            is_about_key = notice.startswith(NO_KEY)
            if not (is_about_key and self._has_told_of_key):
                self._has_told_of_key |= is_about_key
                self.on_notice(notice)
