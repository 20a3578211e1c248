"""Sessions as files for other programs."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, fields
from enum import StrEnum

from core import names
from core.tables.writing import csv_bytes
from core.workflows import metrics, pictures, rounds, sessions
from core.workflows.exchange import log
from core.workflows.home import reading
from core.workflows.ranking import Ranking
from core.workflows.rounds import Round
from core.workflows.sessions import Filter
from db import marks
from db.database import Record


class Format(StrEnum):
    CSV = "csv"
    TREC = "trec"


def export(form: Format, chosen: Filter) -> dict[str, bytes]:
    """Each file's content, by its name."""
    found = sessions.matching(chosen)
    shown = rounds.about(chosen.concept, rounds.of_sessions(session.id for session in found))
    files = {
        "metrics.csv": csv_bytes(
            [field.name for field in fields(metrics.Score)], map(astuple, metrics.scores(shown))
        ),
        "rankings.csv": csv_bytes(RANKINGS, _ranking_rows(shown)),
    }
    if form is Format.TREC:
        return files | trec([each for each in shown if each.is_scored], _stage_run)
    about = [(s.id, s.user, s.name, s.notes, s.started.isoformat(), s.is_open) for s in found]
    made, standing = _marks(chosen, found)
    images = {mark.image for mark in made} | {image for each in shown for image in each.pool}
    paths = pictures.file_names(sorted(images))
    return files | {
        "sessions.csv": csv_bytes(["session", "user", "name", "notes", "started", "open"], about),
        "attributes.csv": csv_bytes(ATTRIBUTES, _attribute_rows(shown)),
        "marks.csv": csv_bytes(MARKS, _mark_rows(made, standing, paths)),
        log.NAME: log.written([s.id for s in found], [each.id for each in shown], made, paths),
    }


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


RANKINGS = (
    *("session", "round", "kind", "user", "concept", "collection", "query", "stage", "condition"),
    *("models", "sae", "log_point", "rank", "file", "image", "score", "mark"),
)
ATTRIBUTES = ("round", "condition", "text", "positive", "weight", "source", "rationale")
MARKS = (
    *("id", "user", "concept", "file", "image", "mark", "stands"),
    *("session", "round", "time", "milliseconds", "origin"),
)


def _ranking_rows(shown: Sequence[Round]) -> Iterator[tuple[object, ...]]:
    for each in shown:
        files = pictures.file_names(each.pool, each.collection_id)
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


def _marks(chosen: Filter, found: Sequence[sessions.Session]) -> tuple[Sequence[Record], set[int]]:
    """The chosen rows of the log, and the ids of those in force."""
    with reading() as db:
        made = marks.log(db, chosen.user and names.key(chosen.user))
    last = {(mark.profile_id, mark.image): mark for mark in made}
    if chosen.concept:
        made = [mark for mark in made if names.key(mark.concept) == names.key(chosen.concept)]
    if chosen.first_day or chosen.last_day:
        within = {session.id for session in found}
        made = [mark for mark in made if mark.session_id in within]
    return made, {mark.id for mark in last.values() if mark.judgment and not mark.merged}


def _mark_rows(
    made: Sequence[Record], standing: set[int], files: dict[str, str]
) -> Iterator[tuple[object, ...]]:
    for m in made:
        what = (m.id, m.user, m.concept, files[m.image], m.image, m.judgment, m.id in standing)
        yield (*what, m.session_id, m.round_id, m.created_at.isoformat(), m.milliseconds, m.origin)


def _stage_run(place: int, ranking: Ranking) -> str:
    return "stage" + re.sub(r"\W+", "-", ranking.condition.lower())


def trec(shown: Sequence[Round], name_run: Callable[[int, Ranking], str]) -> dict[str, bytes]:
    """A topic is a round and a document an image's hash, as neither can hold a space."""
    lines: dict[str, list[str]] = defaultdict(list, {"qrels.txt": []})
    for each in shown:
        lines["qrels.txt"] += [
            f"{each.id} 0 {image} {int(rel)}" for image, rel in each.qrels.items()
        ]
        for place, ranking in enumerate(each.rankings):
            run = name_run(place, ranking)
            # trec_eval sorts by score and would reorder ties, so the score is the rank reversed.
            lines[f"{run}.run"] += [
                f"{each.id} Q0 {image} {rank} {len(ranking.images) + 1 - rank} {run}"
                for rank, image in enumerate(ranking.images, 1)
            ]
    return {name: "".join(f"{line}\n" for line in text).encode() for name, text in lines.items()}
