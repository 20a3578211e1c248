"""Sessions as files for other programs."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, fields, replace
from datetime import date, datetime
from enum import StrEnum

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.tables.writing import csv_bytes
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.home import Home
from beholder.core.workflows.search.ranking import Ranking
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.core.workflows.sessions.rounds import Round
from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.storage import log
from beholder.db import collection_models, collections, lookup, marks, models
from beholder.db import profiles as profile_queries
from beholder.db import sessions as session_queries
from beholder.db.database import Db, Record


class Format(StrEnum):
    CSV = "csv"
    TREC = "trec"


def export(home: Home, form: Format, chosen: Filter) -> dict[str, bytes]:
    """Gives each file's content, by its name."""
    home.require()
    with home.reading() as db:
        if chosen.user and not profile_queries.user(db, names.key(chosen.user)):
            raise BeholderError(f"There is no user named {chosen.user}.")
    found = sessions.matching(home, chosen)
    shown = rounds.of_concept(
        home, chosen.concept, rounds.of_sessions(home, (session.id for session in found))
    )
    files = {
        "metrics.csv": _table("metrics.csv", map(astuple, metrics.scores(shown))),
        "rankings.csv": _table("rankings.csv", _ranking_rows(home, shown)),
    }
    if form is Format.TREC:
        return files | trec(
            [replace(r, rankings=tuple(r.scored)) for r in shown if r.scored], _stage_run
        )
    about = [(s.id, s.user, s.name, s.notes, s.started.isoformat(), s.is_open) for s in found]
    with home.reading() as db:
        return files | {
            "sessions.csv": _table("sessions.csv", about),
            "attributes.csv": _table("attributes.csv", _attribute_rows(shown)),
            **_marks_and_log(home, db, chosen, {session.id for session in found}, shown),
        }


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


COLUMNS = {
    "metrics.csv": tuple(field.name for field in fields(metrics.Score)),
    "rankings.csv": (
        *("session", "round", "kind", "user", "concept", "collection", "query", "stage"),
        *("condition", "models", "sae", "log_point", "rank", "file", "image", "score", "mark"),
    ),
    "sessions.csv": ("session", "user", "name", "notes", "started", "open"),
    "attributes.csv": ("round", "condition", "text", "positive", "weight", "source", "rationale"),
    "marks.csv": (
        *("id", "user", "concept", "file", "image", "mark", "stands"),
        *("session", "round", "time", "milliseconds", "origin", "collection"),
    ),
}


def _table(name: str, rows: Iterable[Iterable[object]]) -> bytes:
    return csv_bytes(COLUMNS[name], rows)


def _ranking_rows(home: Home, shown: Sequence[Round]) -> Iterator[tuple[object, ...]]:
    for each in shown:
        files = pictures.file_names(home, each.pool, each.collection_id)
        where = (each.session_id, each.id, each.kind, each.user, each.concept, each.collection)
        for r in each.rankings:
            how = (
                each.query,
                r.stage.value,
                r.condition,
                " ".join(r.models),
                r.sae,
                each.log_point,
            )
            for rank, (image, score) in enumerate(zip(r.images, r.scores, strict=True), 1):
                yield (*where, *how, rank, files[image], image, score, each.marks.get(image))


def _attribute_rows(shown: Sequence[Round]) -> Iterator[tuple[object, ...]]:
    for each in shown:
        for r in each.rankings:
            for a in r.attributes:
                yield (each.id, r.condition, a.text, a.positive, a.weight, a.source, a.rationale)


def _marks_and_log(
    home: Home, db: Db, chosen: Filter, session_ids: set[int], shown: Sequence[Round]
) -> dict[str, bytes]:
    profiles = {
        p.id: p for p in profile_queries.of_users(db, chosen.user and names.key(chosen.user))
    }
    if chosen.concept:
        named = session_queries.profiles_named(db, names.key(chosen.concept))
        profiles = {i: profiles[i] for i in sorted(named) if i in profiles}
    made = marks.log(db, profiles)
    last = {(mark.profile_id, mark.image): mark for mark in made}
    standing = {
        m.id for m in last.values() if m.judgment and not profiles[m.profile_id].merged_into_id
    }
    edits = [edit for each in profiles for edit in profile_queries.edits(db, each)]
    if chosen.first_day or chosen.last_day:
        made = _of_days(made, chosen, session_ids)
        used = {mark.profile_id for mark in made} | {each.profile_id for each in shown}
        used |= {edit.profile_id for edit in edits if _is_within(edit.created_at, chosen)}
        while heirs := {profiles[each].merged_into_id or each for each in used} - used:
            used |= heirs
        profiles = {i: profile for i, profile in profiles.items() if i in used}
    places, paths = _places(home, db, made, {image for each in shown for image in each.pool})

    def rows() -> Iterator[tuple[object, ...]]:
        for m, (collection, file) in zip(made, places, strict=True):
            profile = profiles[m.profile_id]
            what = (profile.user.name, profile.name, file, m.image, m.judgment, m.id in standing)
            when = (m.session_id, m.round_id, m.created_at.isoformat(), m.milliseconds)
            yield (m.id, *what, *when, m.origin, collection)

    tables: dict[str, Iterable[object]] = {
        "profiles": profiles.values(),
        "names": (n for i in profiles for n in lookup.every(db, models.ProfileName, profile_id=i)),
        "edits": (edit for edit in edits if edit.profile_id in profiles),
        "sessions": lookup.with_ids(db, models.Session, session_ids),
        "rounds": lookup.with_ids(db, models.Round, (each.id for each in shown)),
        "marks": made,
    }
    return {"marks.csv": _table("marks.csv", rows()), log.NAME: log.written(tables, paths)}


def _of_days(made: list[Record], chosen: Filter, session_ids: set[int]) -> list[Record]:
    """Gives the sessions' marks, their copies, and those of these days whose session is deleted."""
    own = {(mark.image, mark.created_at) for mark in made if mark.session_id in session_ids}
    return [
        mark
        for mark in made
        if (mark.image, mark.created_at) in own
        or (mark.session_id is None and _is_within(mark.created_at, chosen))
    ]


def _is_within(time: datetime, chosen: Filter) -> bool:
    day = time.astimezone().date()
    return (chosen.first_day or date.min) <= day <= (chosen.last_day or date.max)


def _places(
    home: Home, db: Db, made: Sequence[Record], also: set[str]
) -> tuple[list[tuple[str, str]], dict[str, str]]:
    """Gives each mark's collection and path, and one path for each image, marked or `also` given.

    A mark that names no collection gets the one with most of its profile's marked images.
    """
    titles = {each.id: each.name for each in lookup.every(db, collection_models.Collection)}
    images = sorted(also | {mark.image for mark in made})
    holders: dict[str, dict[int, str]] = defaultdict(dict)
    for place in collections.places(db, images):
        holders[place.image].setdefault(place.collection_id, place.path)
    held = Counter((mark.profile_id, each) for mark in made for each in holders[mark.image])
    paths = pictures.file_names(home, [image for image in images if not holders[image]])
    places = []
    for mark in made:
        if own := holders[mark.image]:
            _, where = max((held[mark.profile_id, each], each) for each in own)
            where = mark.marked_in if mark.marked_in in own else where
            paths[mark.image] = own[where]
        places.append((titles[where] if own else "", paths[mark.image]))
    return places, {i: paths.get(i) or next(iter(holders[i].values())) for i in images}


def _stage_run(place: int, ranking: Ranking) -> str:
    return "stage" + re.sub(r"\W+", "-", ranking.condition.lower())


def trec(shown: Sequence[Round], name_run: Callable[[int, Ranking], str]) -> dict[str, bytes]:
    """Gives TREC's files. A topic is a round and a document a hash, as neither can hold a space.

    Each run also gets qrels of its own topics, since a topic that a run lacks can count as a zero.
    """
    lines: dict[str, list[str]] = defaultdict(list, {"qrels.txt": []})
    for each in shown:
        qrels = [f"{each.id} 0 {image} {int(rel)}" for image, rel in each.qrels.items()]
        lines["qrels.txt"] += qrels
        for place, ranking in enumerate(each.rankings):
            run = name_run(place, ranking)
            lines[f"{run}.qrels"] += qrels
            # trec_eval sorts by score and would reorder ties, so the score is the rank reversed.
            lines[f"{run}.run"] += [
                f"{each.id} Q0 {image} {rank} {len(ranking.images) + 1 - rank} {run}"
                for rank, image in enumerate(ranking.images, 1)
            ]
    return {name: "".join(f"{line}\n" for line in text).encode() for name, text in lines.items()}
