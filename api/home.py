"""Opening a home, and all that is done with a home as a whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike, Picture, Table, Texts
from beholder.core.errors import BeholderError
from beholder.core.names import counted
from beholder.core.progress import Report
from beholder.core.settings import Settings, read_settings
from beholder.core.workflows import home as workflow

if TYPE_CHECKING:
    import pandas as pd

    from beholder.api.collection import Collection
    from beholder.api.profile import Profile
    from beholder.api.sessions import SessionSummary
    from beholder.api.study import Study
    from beholder.core.workflows.storage import backups, merging


def open(
    path: PathLike | None = None,
    *,
    database_url: str | None = None,
    on_notice: Callable[[str], object] = feedback.warn,
    on_progress: Report | None = None,
) -> Home:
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
        tags: Table | None = None,
        vectors: PathLike | Iterable[PathLike] | None = None,
        limit: int | Literal["as before"] | None = "as before",
        ray: str | None = None,
    ) -> Collection:
        """Indexes a folder as a collection. Called again, it refreshes, and adds the models given.

        `vectors` has a file of ready vectors for each model. `limit` takes a random subset, and
        None lifts an earlier limit. `ray` is the address of a cluster to embed on.
        """
        from beholder.api import adding
        from beholder.api.collection import Collection

        done = adding.add(self, name, folder, model, tags, vectors, limit, ray)
        added = Collection(self, name, done)
        reasons = {each.file: each.reason for each in done.skipped}
        self.notify(feedback.skipped_notice(reasons), *done.notices)
        if limit == "as before" and added.limit:
            self.notify(f"{name} keeps its earlier limit of {added.limit:,}: limit=None lifts it.")
        return added

    def collection(self, name: str) -> Collection:
        """The collection that was added under this name."""
        from beholder.api.collection import Collection

        return Collection(self, arguments.text(name, "collection"))

    def collections(self) -> list[Collection]:
        from beholder.api.collection import Collection
        from beholder.core.workflows.collections import collections

        return [Collection(self, each.name) for each in collections.every(self)]

    def profile(self, concept: str, user: str, *, group: bool = False) -> Profile:
        """A user's profile of a concept. Its first search or mark creates it.

        With `group`, it starts from other users' profiles of the concept.
        """
        from beholder.api.profile import Profile

        return Profile(self, concept, user, group)

    def profile_like(self, image: Picture, user: str) -> Profile:
        """Starts a profile from an example image, in the place of words."""
        from beholder.api.profile import keep_picture
        from beholder.core.workflows.profiles import examples

        user, (kept, name) = arguments.text(user, "user"), keep_picture(self, image)
        return self.profile(examples.start(self, user, kept, name), user)

    def profiles(self, user: str | None = None) -> list[Profile]:
        """The profiles that have marks or attributes: one user's, or everyone's."""
        from beholder.core.workflows.profiles import profiles

        users = profiles.user_names(self) if user is None else [arguments.text(user, "user")]
        return [self.profile(name, each) for each in users for name in profiles.taught(self, each)]

    def sessions(self, user: str | None = None) -> pd.DataFrame:
        """A row a session, the newest first, with how many images were marked in it."""
        from beholder.api import tables
        from beholder.core.workflows.sessions import sessions

        found = self.session_summaries(user)
        table = tables.of_values(sessions.Session, (each.session for each in found))
        return table.assign(marks=[sum(each.marks.values()) for each in found])

    def metrics(self, user: str | None = None) -> pd.DataFrame:
        """A row for each ranking that is scored, with its session, P@k and nDCG@10."""
        from beholder.api import tables
        from beholder.core.workflows.sessions.metrics import Score

        scores = (score for each in self.session_summaries(user) for score in each.rankings)
        return tables.of_values(Score, scores)

    def session_summaries(self, user: str | None = None) -> list[SessionSummary]:
        """The plain values behind `sessions` and `metrics`, with each condition's means."""
        from beholder.api.sessions import summaries

        return summaries(self, arguments.text_or_none(user, "user"))

    def save_session(self, user: str, name: str = "", notes: str = "") -> None:
        """Names and closes the user's open session. Its marks were stored when they were made."""
        from beholder.core.workflows.sessions import sessions

        session = sessions.current(self, arguments.text(user, "user"))
        if session is None:
            raise BeholderError(f"{user} has no open session.")
        name, notes = arguments.text(name, "name"), arguments.text(notes, "notes")
        sessions.save(self, session.id, name, notes)

    def export(self, folder: PathLike, format: str = "csv", user: str | None = None) -> list[str]:
        """Writes marks, rankings and metrics as `csv` or `trec`. Gives the files' names."""
        from beholder.core.workflows.sessions import sessions
        from beholder.core.workflows.storage import export_folders, exports

        form = arguments.choice(exports.Format, format, "format")
        chosen = sessions.Filter(arguments.text_or_none(user, "user"))
        with feedback.working(self.on_progress):
            return export_folders.write(self, arguments.path(folder, "folder"), form, chosen)

    def import_export(self, path: PathLike, as_user: str | None = None) -> merging.Merged:
        """Merges a CSV export's folder or zip. What is here already is left alone."""
        from beholder.core.workflows.storage import merging

        as_user = arguments.text_or_none(as_user, "as_user")
        with feedback.working(self.on_progress):
            return merging.merge(self, arguments.path(path, "path"), as_user)

    def backup(self, file: PathLike) -> None:
        """Copies the database, the uploads and the vectors to one zip."""
        from beholder.core.workflows.storage import backups

        with feedback.working(self.on_progress):
            backups.backup(self, arguments.path(file, "file"))

    def restore(
        self, file: PathLike, confirm: Callable[[str], None] | None = None
    ) -> backups.Restored:
        """Puts everything back as it was at a backup, and keeps the database from before aside.

        `confirm` is told what would go, and raises to stop.
        """
        from beholder.core.workflows.storage import backups

        with feedback.working(self.on_progress):
            done = backups.restore(self, arguments.path(file, "file"), confirm)
        if done.withdrawn:
            self.notify(f"Left out {counted(done.withdrawn, 'participant')} who withdrew.")
        if done.lost_marks:
            self.notify(f"Took out {counted(done.lost_marks, 'mark')} that the backup lacks.")
        return done

    def move_to_postgres(self) -> int:
        """Moves the SQLite file's rows to the home's `database_url`. Gives their number."""
        from beholder.core.workflows.storage import moving

        return moving.to_postgres(self)

    def launch(self, design: PathLike | Mapping[str, Any]) -> Study:
        """Freezes a design, from a TOML file or a dict, and opens its study."""
        from beholder.api.study import design_of
        from beholder.core.workflows.studies import lifecycle

        with feedback.working(self.on_progress) as report:
            study, notices = lifecycle.launch(self, design_of(design), report)
        self.notify(*notices)
        return self.study(study.design.name)

    def study(self, name: str) -> Study:
        from beholder.api.study import Study

        return Study(self, arguments.text(name, "name"))

    def studies(self) -> list[Study]:
        from beholder.core.workflows.studies import lifecycle

        return [self.study(each.design.name) for each in lifecycle.every(self)]

    def notify(self, *notices: str | None) -> None:
        """Passes notices to `on_notice`. That no LLM is set up is said only once."""
        from beholder.core.workflows.search.suggestions import NO_KEY

        for notice in filter(None, notices):
            is_about_key = notice.startswith(NO_KEY)
            if not (is_about_key and self._has_told_of_key):
                self._has_told_of_key |= is_about_key
                self.on_notice(notice)
