"""Adding what an export has and this home lacks. Users and concepts are matched by name."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.names import counted
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import precedence, profiles
from beholder.core.workflows.storage import log as logs
from beholder.core.workflows.storage import log_reading
from beholder.core.workflows.storage.merging_marks import MarkMerge
from beholder.db import base, collection_models, collections, lookup, models
from beholder.db import profiles as profile_queries
from beholder.db.database import Db


@dataclass(frozen=True)
class Merged:
    marks: int
    sessions: int
    users: list[str]

    def __str__(self) -> str:
        whose = f" of {', '.join(self.users)}" if self.users else ""
        return (
            f"Added {counted(self.marks, 'mark')} and {counted(self.sessions, 'session')}{whose}."
        )


def merge(home: Home, export: Path, as_user: str | None = None) -> Merged:
    """Whole or not at all. Where one user's marks or attributes differ, the later stands."""
    with log_reading.read(export) as log:
        users = [each.user for each in log.profiles] + [each.user for each in log.sessions]
        if as_user and len({user.name for user in users}) > 1:
            raise BeholderError(
                f"{export.name} has several users, who cannot all become {as_user}."
            )
        for user in users:
            user.name = as_user or user.name
        with home.writing() as db:
            added = _Merge(db, log).run()
    return Merged(*added, sorted({user.name for user in users}))


class _Merge:
    def __init__(self, db: Db, log: log_reading.Log) -> None:
        self._db, self._log = db, log
        self._new_sessions: set[int] = set()
        self._grown_sessions: set[int | None] = set()
        self._new_rounds: dict[int, int] = {}
        """Each one's point in the export's log, by its id here."""
        # The rows here, by their ids in the export.
        self._profiles: dict[int, models.Profile] = {}
        self._sessions: dict[int, models.Session] = {}

    def run(self) -> tuple[int, int]:
        """Gives the numbers of marks and of sessions that were added."""
        self._add_profiles()
        self._sessions = {each.id: self._session(each) for each in self._log.sessions}
        sessions: dict[int | None, int] = {i: row.id for i, row in self._sessions.items()}
        rounds: dict[int | None, int] = {
            each.id: self._round(each) for batch in self._log.batches("rounds") for each in batch
        }
        marks = MarkMerge(self._db, self._profiles, sessions, rounds)
        for batch in self._log.batches("marks"):
            marks.add(batch, self._new_sessions)
        marks.finish()
        self._grown_sessions |= marks.grown_sessions
        self._set_points(marks.ids)
        added = marks.added
        del marks  # It has an entry for each mark, and the files need the memory.
        self._name_files()
        return added, len(self._new_sessions)

    def _add_profiles(self) -> None:
        keys: dict[int, list[str]] = defaultdict(list)
        edits: dict[int, list[logs.Edit]] = defaultdict(list)
        for name in self._log.names:
            keys[name.profile_id].append(name.key)
        for edit in self._log.edits:
            edits[edit.profile_id].append(edit)
        for theirs in _heirs_first(self._log.profiles):
            self._profiles[theirs.id] = self._profile(theirs, sorted(keys[theirs.id]))
        for their_id, row in self._profiles.items():
            for key in keys[their_id]:
                if profile_queries.named(self._db, row.user.key, key) is None:
                    self._db.add(
                        models.ProfileName(user_id=row.user_id, key=key, profile_id=row.id)
                    )
            precedence.merge_edits(self._db, edits[their_id], row)

    def _profile(self, theirs: logs.Profile, keys: list[str]) -> models.Profile:
        """Finds it by its uid, its name or any name that it has had, or else adds it."""
        db, user = self._db, profiles.user_row(self._db, theirs.user.name)
        same = lookup.one(db, models.Profile, uid=theirs.uid)
        if same and same.user is user:
            return same if theirs.merged_into_id else profile_queries.by_uid(db, same.uid) or same
        keys = [names.key(theirs.name), *sorted(keys, key=names.key(theirs.query).__ne__)]
        namesakes = filter(None, (profile_queries.named(db, user.key, key) for key in keys))
        if heir := self._profiles.get(theirs.merged_into_id or 0):
            known = {"merged_into_id": heir.id, "created_at": theirs.created_at}
            if row := lookup.one(db, models.Profile, **known):
                return row
            db.add(row := models.Profile(user=user, name=theirs.name, **known))
        elif row := next(namesakes, None):
            return row
        else:
            row = profiles.profile_row(db, user.name, theirs.name)
        row.query, row.example = names.tidy(theirs.query, "query"), theirs.example
        row.uid = base.random_id() if same else theirs.uid
        db.flush()
        return row

    def _session(self, theirs: logs.Session) -> models.Session:
        user = profiles.user_row(self._db, theirs.user.name)
        row = lookup.one(self._db, models.Session, user=user, created_at=theirs.created_at)
        if row is None:
            self._db.add(row := models.Session(**_values(theirs, user=user, closing_point=0)))
            self._db.flush()
            self._new_sessions.add(theirs.id)
        if not (row.name or row.notes):
            row.name, row.notes = theirs.name, theirs.notes
        return row

    def _round(self, theirs: logs.Round) -> int:
        where = {"session_id": self._sessions[theirs.session_id].id}
        if row := lookup.one(self._db, models.Round, created_at=theirs.created_at, **where):
            return row.id
        rankings = [models.Ranking(**each.model_dump(mode="json")) for each in theirs.rankings]
        for ranking in rankings:
            ranking.settings |= {"group": []}  # It holds the other home's ids.
        links = {
            "profile": self._profiles[theirs.profile_id],
            "collection": self._collection(theirs.collection.name),
        }
        row = models.Round(**_values(theirs, rankings=rankings, log_point=0, **where, **links))
        self._db.add(row)
        self._db.flush()
        self._new_rounds[row.id] = theirs.log_point
        self._grown_sessions.add(theirs.session_id)
        return row.id

    def _collection(self, name: str) -> collection_models.Collection:
        return collections.named(self._db, names.key(name)) or self._absent_collection(name)

    def _absent_collection(self, name: str) -> collection_models.Collection:
        """Like one that was removed: it has a name, but no folder."""
        known = {"name": name, "folder": "", "pending": False}
        row = lookup.one(self._db, collection_models.Collection, **known)
        self._db.add(row := row or collection_models.Collection(models=[], **known))
        return row

    def _set_points(self, ids: dict[int, int]) -> None:
        """Turns points in their log into points in this one. Sessions come in closed."""
        theirs = np.array(sorted(ids), np.int64)
        ours = np.maximum.accumulate([0, *map(ids.__getitem__, sorted(ids))])

        def here(point: int | None) -> int:
            return int(ours[-1 if point is None else theirs.searchsorted(point, "right")])

        for round_id, point in self._new_rounds.items():
            lookup.change(self._db, models.Round, round_id, log_point=here(point))
        grown = self._grown_sessions | self._new_sessions
        for session in self._log.sessions:
            own = self._sessions[session.id]
            if session.id in grown and own.closing_point is not None:
                own.closing_point = max(own.closing_point, here(session.closing_point))

    def _name_files(self) -> None:
        """Keeps the paths of images that no collection here has."""
        holder, taken = None, set()
        for batch in self._log.batches("files"):
            known = {place.image for place in collections.places(self._db, dict(batch))}
            rows: dict[str, dict[str, Any]] = {}
            for image, file in batch:
                if image not in known:
                    taken.add(path := f"{image[:8]}/{file}" if file in taken else file)
                    rows[path] = {"path": path, "image": image, "size": 0, "modified": 0}
            if not rows:
                continue
            if holder is None:
                holder = collection_models.Collection(
                    name="Imported", folder="", pending=False, models=[]
                )
                self._db.add(holder)
                self._db.flush()
            collections.put_files(self._db, holder.id, list(rows.values()))
            collections.change_files(self._db, holder.id, rows, present=False)


def _heirs_first(rows: list[logs.Profile]) -> list[logs.Profile]:
    """Puts each profile after the one that it was merged into."""
    ids = {row.id for row in rows}
    merged_into: dict[int | None, list[logs.Profile]] = defaultdict(list)
    for row in sorted(rows, key=lambda each: bool(each.merged_into_id)):
        merged_into[row.merged_into_id if row.merged_into_id in ids else None].append(row)
    ordered = merged_into.pop(None, [])
    for row in ordered:
        ordered += merged_into.pop(row.id, [])
    # Profiles that were merged into each other are left.
    return ordered + [row for rest in merged_into.values() for row in rest]


def _values(theirs: logs.Row, **ours: object) -> dict[str, Any]:
    left_out = {"id", *ours, *(f"{name}_id" for name in ours)}
    return {name: value for name, value in theirs if name not in left_out} | ours
