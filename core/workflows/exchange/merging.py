"""Adding what an export has and this home lacks. Users and concepts are matched by name."""

import bisect
import itertools
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core import names
from core.errors import BeholderError
from core.names import counted
from core.workflows import profiles
from core.workflows.exchange import log as logs
from core.workflows.home import writing
from db import base, collection_models, collections, lookup, marks, models
from db import profiles as profile_queries
from db.database import Db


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


def merge(export: Path, as_user: str | None = None) -> Merged:
    """Whole or not at all. Where one user's marks or attributes differ, the later stands."""
    log = logs.read(export)
    users = [each.user for each in log.profiles] + [each.user for each in log.sessions]
    if as_user and len({user.name for user in users}) > 1:
        raise BeholderError(f"{export.name} has several users, who cannot all become {as_user}.")
    for user in users:
        user.name = as_user or user.name
    with writing() as db:
        added = _Merge(db, log).run()
    return Merged(*added, sorted({user.name for user in users}))


class _Merge:
    def __init__(self, db: Db, log: logs.Log) -> None:
        self._db, self._log = db, log
        self._marks = sorted(log.marks, key=lambda mark: mark.id)
        self._new_sessions: set[int] = set()
        self._new_rounds: list[tuple[logs.Round, models.Round]] = []
        # The rows here, by their ids in the export.
        self._profiles: dict[int, models.Profile] = {}
        self._sessions: dict[int | None, models.Session] = {}
        self._rounds: dict[int | None, models.Round] = {}

    def run(self) -> tuple[int, int]:
        for profile in sorted(self._log.profiles, key=lambda each: bool(each.merged_into_id)):
            self._profiles[profile.id] = self._profile(profile)
        for name in self._log.names:
            self._add_name(name)
        for edit in self._log.edits:
            self._add_edit(edit)
        self._sessions = {each.id: self._session(each) for each in self._log.sessions}
        self._rounds = {each.id: self._round(each) for each in self._log.rounds}
        self._db.flush()
        stored = marks.ids_by_event(self._db, (mark.event for mark in self._marks))
        self._adopt(stored)
        new = list({m.event: m for m in self._marks if m.event not in stored}.values())
        self._add_marks(new)
        self._set_points(new)
        self._name_files()
        return len(new), len(self._new_sessions)

    def _profile(self, theirs: logs.Profile) -> models.Profile:
        db, user = self._db, profiles.user_row(self._db, theirs.user.name)
        same = lookup.one(db, models.Profile, uid=theirs.uid)
        if same and same.user is user:
            return same if theirs.merged_into_id else profile_queries.by_uid(db, same.uid) or same
        if heir := self._profiles.get(theirs.merged_into_id or 0):
            known = {"merged_into_id": heir.id, "created_at": theirs.created_at}
            if row := lookup.one(db, models.Profile, **known):
                return row
            db.add(row := models.Profile(user=user, name=theirs.name, **known))
        elif row := profile_queries.named(db, user.key, names.key(theirs.name)):
            return row
        else:
            row = profiles.profile_row(db, user.name, theirs.name)
        row.query, row.example = names.tidy(theirs.query, "query"), theirs.example
        row.uid = base.random_id() if same else theirs.uid
        db.flush()
        return row

    def _add_name(self, theirs: logs.Name) -> None:
        profile = self._profiles[theirs.profile_id]
        own = {"user_id": profile.user_id, "key": theirs.key}
        if lookup.one(self._db, models.ProfileName, **own) is None:
            self._db.add(models.ProfileName(profile_id=profile.id, **own))

    def _add_edit(self, theirs: logs.Edit) -> None:
        profile, key = self._profiles[theirs.profile_id], names.key(theirs.text)
        ours = profile_queries.edits(self._db, profile.id)
        if all(e.created_at < theirs.created_at for e in ours if names.key(e.text) == key):
            self._db.add(models.AttributeEdit(**_values(theirs, profile_id=profile.id)))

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

    def _round(self, theirs: logs.Round) -> models.Round:
        where = {"session_id": self._sessions[theirs.session_id].id}
        if row := lookup.one(self._db, models.Round, created_at=theirs.created_at, **where):
            return row
        rankings = [models.Ranking(**each.model_dump(mode="json")) for each in theirs.rankings]
        for ranking in rankings:
            ranking.settings |= {"group": []}  # It holds the other home's ids.
        links = {
            "profile": self._profiles[theirs.profile_id],
            "collection": self._collection(theirs.collection.name),
        }
        row = models.Round(**_values(theirs, rankings=rankings, log_point=0, **where, **links))
        self._db.add(row)
        self._new_rounds.append((theirs, row))
        return row

    def _collection(self, name: str) -> collection_models.Collection:
        return collections.named(self._db, names.key(name)) or self._absent_collection(name)

    def _absent_collection(self, name: str) -> collection_models.Collection:
        """Like one that was removed: it has a name, but no folder."""
        known = {"name": name, "folder": "", "pending": False}
        row = lookup.one(self._db, collection_models.Collection, **known)
        self._db.add(row := row or collection_models.Collection(models=[], **known))
        return row

    def _adopt(self, stored: dict[str, int]) -> None:
        """Marks that are here already go back into a session that was deleted and comes again."""
        users = {profile.user.name for profile in self._profiles.values()}
        if others := marks.owners(self._db, stored.values()) - users:
            raise BeholderError(
                f"Some of these marks are here already as {min(others)}'s, and a mark has one "
                "user. Import them under that name, or first delete that user's concepts."
            )
        orphans = (
            m for m in self._marks if m.event in stored and m.session_id in self._new_sessions
        )
        for (session, shown), own in itertools.groupby(
            orphans, lambda m: (m.session_id, m.round_id)
        ):
            marks.adopt(self._db, [stored[m.event] for m in own], **self._links(session, shown))

    def _links(self, session: int | None, shown: int | None) -> dict[str, int | None]:
        return {
            "session_id": getattr(self._sessions.get(session), "id", None),
            "round_id": getattr(self._rounds.get(shown), "id", None),
        }

    def _add_marks(self, new: list[logs.Mark]) -> None:
        rows = [
            _values(
                mark,
                profile_id=self._profiles[mark.profile_id].id,
                **self._links(mark.session_id, mark.round_id),
            )
            for mark in new
        ]
        last = {(row["profile_id"], row["image"]): row["created_at"] for row in rows}
        ours = {
            (profile, mark.image): mark
            for profile in {profile for profile, _ in last}
            for mark in marks.timed_history(self._db, profile)
        }
        marks.append(self._db, rows)
        # The last row of the log stands, so marks here that were made later are said again.
        later = [
            mark._asdict() | {"profile_id": profile}
            for (profile, image), mark in ours.items()
            if mark.created_at > last.get((profile, image), mark.created_at)
        ]
        marks.append(self._db, later)

    def _set_points(self, new: list[logs.Mark]) -> None:
        """Turns points in their log into points in this one. Sessions come in closed."""
        stored = marks.ids_by_event(self._db, (mark.event for mark in self._marks))
        their_ids = [mark.id for mark in self._marks]
        ours = [0, *itertools.accumulate((stored[mark.event] for mark in self._marks), max)]

        def here(point: int | None) -> int:
            return ours[-1 if point is None else bisect.bisect(their_ids, point)]

        for shown, row in self._new_rounds:
            row.log_point = here(shown.log_point)
        grown = {mark.session_id for mark in new} | {r.session_id for r, _ in self._new_rounds}
        grown |= self._new_sessions
        for session in self._log.sessions:
            own = self._sessions[session.id]
            if session.id in grown and own.closing_point is not None:
                own.closing_point = max(own.closing_point, here(session.closing_point))

    def _name_files(self) -> None:
        """For images that no collection here has."""
        known = {place.image for place in collections.places(self._db, self._log.files)}
        files = {image: file for image, file in self._log.files.items() if image not in known}
        uses = Counter(files.values())
        if unknown := {f if uses[f] == 1 else f"{i[:8]}/{f}": i for i, f in files.items()}:
            holder = collection_models.Collection(
                name="Imported", folder="", pending=False, models=[]
            )
            self._db.add(holder)
            self._db.flush()
            rows = [{"path": f, "image": i, "size": 0, "modified": 0} for f, i in unknown.items()]
            collections.put_files(self._db, holder.id, rows)
            collections.change_files(self._db, holder.id, unknown, present=False)


def _values(theirs: logs.Row, **ours: object) -> dict[str, Any]:
    left_out = {"id", *ours, *(f"{name}_id" for name in ours)}
    return {name: value for name, value in theirs if name not in left_out} | ours
