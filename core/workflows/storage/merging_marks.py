"""Adding an export's marks to the log, so that the later mark on each image stands."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from beholder.core.errors import BeholderError
from beholder.core.workflows.profiles import precedence
from beholder.core.workflows.storage import log
from beholder.db import base, lookup, marks, models, stamps
from beholder.db.database import Db


class MarkMerge:
    """Takes the marks batch by batch. The mappings lead from ids in the export to the rows here."""

    def __init__(
        self,
        db: Db,
        profiles: Mapping[int, models.Profile],
        sessions: Mapping[int | None, int],
        rounds: Mapping[int | None, int],
    ) -> None:
        self._db, self._profiles, self._sessions, self._rounds = db, profiles, sessions, rounds
        self.added = 0
        self.ids: dict[int, int] = {}
        """Each mark's id here, by its id in the export."""
        self.grown_sessions: set[int | None] = set()
        self._originals: dict[int, int] = {}
        # By profile: each image's highest precedence, and the images whose last row lacks it.
        self._highest: dict[int, dict[str, int]] = defaultdict(dict)
        self._overruled: dict[int, set[str]] = defaultdict(set)
        for profile_id in {profile.id for profile in profiles.values()}:
            for mark in marks.originals(db, profile_id):
                self._note(profile_id, mark)

    def add(self, batch: Sequence[log.Mark], new_sessions: set[int]) -> None:
        stored = marks.ids_by_event(self._db, (mark.event for mark in batch))
        self._adopt([mark for mark in batch if mark.event in stored], stored, new_sessions)
        rows: dict[str, dict[str, Any]] = {}
        latest: dict[int, int] = defaultdict(int)
        for mark in batch:
            profile = self._profiles[mark.profile_id]
            if mark.event not in rows and self._is_news(mark, profile.id, mark.event in stored):
                rows[mark.event] = self._row(mark, profile.id, stored.get(mark.event))
                self._note(profile.id, mark)
                latest[profile.user_id] = max(latest[profile.user_id], mark.stamp)
        marks.append(self._db, list(rows.values()))
        for user_id, stamp in latest.items():
            stamps.observe(self._db, user_id, stamp)
        self.added += len(rows)
        new = marks.ids_by_event(self._db, rows.keys() - stored.keys())
        for mark in batch:
            if here := stored.get(mark.event) or new.get(mark.event):
                self.ids[mark.id] = here
            if here and mark.event in new:
                self.grown_sessions.add(mark.session_id)
                if mark.original_id in self.ids:
                    self._originals[here] = self.ids[mark.original_id]

    def finish(self) -> None:
        """The last row of the log stands, so a mark that earlier ones now follow is copied."""
        marks.link_copies(self._db, self._originals)
        for profile_id, images in self._overruled.items():
            highest = self._highest[profile_id]
            standing = {
                mark.image: mark
                for mark in (marks.originals(self._db, profile_id) if images else ())
                if mark.image in images and precedence.of_mark(mark) == highest[mark.image]
            }
            for some in lookup.chunks(standing.values()):
                marks.append(self._db, [m._asdict() | {"profile_id": profile_id} for m in some])

    def _is_news(self, mark: log.Mark, profile_id: int, is_stored: bool) -> bool:
        """A copy, or a mark that is here in another concept, is only added if it then stands."""
        if not is_stored and mark.original_id is None:
            return True
        lead = precedence.of_mark(mark) - self._highest[profile_id].get(mark.image, -1)
        return lead > 0 or (
            lead == 0 and not is_stored and mark.image in self._overruled[profile_id]
        )

    def _note(self, profile_id: int, mark: Any) -> None:
        highest, own = self._highest[profile_id], precedence.of_mark(mark)
        if own >= highest.get(mark.image, own):
            highest[mark.image] = own
            self._overruled[profile_id].discard(mark.image)
        else:
            self._overruled[profile_id].add(mark.image)

    def _row(self, mark: log.Mark, profile_id: int, stored_id: int | None) -> dict[str, Any]:
        row = {**vars(mark), "profile_id": profile_id, "original_id": stored_id}
        del row["id"]
        if stored_id:
            return row | {"event": base.random_id(), "session_id": None, "round_id": None}
        return row | self._links(mark.session_id, mark.round_id)

    def _links(self, session: int | None, shown: int | None) -> dict[str, int | None]:
        return {"session_id": self._sessions.get(session), "round_id": self._rounds.get(shown)}

    def _adopt(self, known: list[log.Mark], stored: dict[str, int], new_sessions: set[int]) -> None:
        """Marks that are here already go back into a session that was deleted and comes again."""
        users = {profile.user.name for profile in self._profiles.values()}
        if others := marks.owners(self._db, stored.values()) - users:
            raise BeholderError(
                f"Some of these marks are here already as {min(others)}'s, and a mark has one "
                "user. Import them under that name, or first delete that user's concepts."
            )
        orphans = (mark for mark in known if mark.session_id in new_sessions)
        for links, own in itertools.groupby(orphans, lambda mark: (mark.session_id, mark.round_id)):
            marks.adopt(self._db, [stored[mark.event] for mark in own], **self._links(*links))
