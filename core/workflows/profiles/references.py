"""What makes a profile mean the same in every collection.

Stage 7's prior and the offline attributes need the centre and the spread of some images. Once a
profile has marks, they are taken from its references, and not from the images that are being
scored. A reference is a snapshot of a sample of a collection in which the profile was marked.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.space import Space
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats
from beholder.core.workflows.collections import collections, embeddings, indexes, snapshots
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles.profiles import Profile
from beholder.db import references as queries
from beholder.db.database import Record
from beholder.db.models import Reference

GROWTH = 2
"""A mark in a collection that has grown by more than this factor takes a new reference."""
FOR_ANOTHER_ENCODER = 200
"""How many of a reference's images are embedded for an encoder that it has no vectors of."""
KEPT = 6
"""How many stay in memory."""


def in_force(profile: Profile, point: int, searched: Collection, report: Report) -> tuple[str, ...]:
    """The snapshots of the profile's references at a point in the log, the largest first.

    It gives none if `searched`, as it is now, is the only reference: its own vectors then serve.
    """
    for _ in range(2):  # The second time, a snapshot that was lost is taken again.
        pin(profile, searched, report)
        with profile.home.reading() as db:
            marks = queries.pinned_marks(db, profile.id, point)
            used = queries.with_ids(db, {own for image, own in marks if image in profile.fitted})
        newest = {each.collection_id: each for each in used}
        if [(i, each.revision) for i, each in newest.items()] == [(searched.id, searched.revision)]:
            return ()
        ordered = sorted(newest.values(), key=lambda each: (-each.images, each.snapshot))
        names = tuple(each.snapshot for each in ordered if _is_kept(profile.home, each.snapshot))
        if len(names) == len(ordered):
            break
    return names


def space(home: Home, names: tuple[str, ...], model: Model, report: Report) -> Space | None:
    """The snapshots' images together, as one encoder sees them. None if there are none."""

    def joined() -> Space | None:
        vectors: dict[str, Floats] = {}
        for snapshot in (snapshots.read(home, name) for name in names):
            if model.spec in (each.spec for each in snapshot.models):
                images, raw = snapshot.images, snapshot.vectors(model)
            else:
                some = sorted(snapshot.images)[:FOR_ANOTHER_ENCODER]  # By hash, and so at random.
                images, (raw,) = embeddings.image_vectors(home, [model], some, report)
            vectors |= dict(zip(images, raw, strict=True))
        return Space.of(np.array(list(vectors.values()))) if vectors else None

    return home.remember("references", KEPT, (names, model.spec.key), joined) if names else None


def pin(profile: Profile, searched: Collection, report: Report = silent) -> None:
    """Gives each of the fitted marks that lacks one the reference of its collection."""
    home = profile.home
    with home.reading() as db:
        new = [m for m in queries.unpinned_marks(db, profile.id) if m.image in profile.fitted]
    for collection_id, mark_ids in _by_collection(profile, new, searched).items():
        if reference_id := _reference(profile, collections.with_id(home, collection_id), report):
            with home.writing() as db:
                queries.pin_marks(db, mark_ids, reference_id)


def _by_collection(
    profile: Profile, marks: Sequence[Record], searched: Collection
) -> dict[int, list[int]]:
    """The marks' ids, by the collection that each was made in.

    Where the log does not say, it is the one with most of their images. An uploaded example is
    in none, and takes the first that is searched.
    """
    holders = defaultdict(set)
    with profile.home.reading() as db:
        for image, collection_id in queries.indexed_in(db, {mark.image for mark in marks}):
            holders[image].add(collection_id)
    held = Counter(each for own in holders.values() for each in own)
    found = defaultdict(list)
    for mark in marks:
        if own := holders[mark.image]:
            likeliest = max(own, key=lambda each: (each == mark.marked_in, held[each], -each))
            found[likeliest].append(mark.id)
        elif mark.origin == "example":
            found[searched.id].append(mark.id)
    return found


def _reference(profile: Profile, collection: Collection, report: Report) -> int | None:
    """The id of the profile's reference of a collection, taken now if it is missing or outgrown."""
    home = profile.home
    with home.reading() as db:
        last = queries.newest(db, profile.id, collection.id)
    if last:
        lacks_an_encoder = not collection.pending and not set(collection.models) <= set(last.models)
        if collection.images <= GROWTH * last.images and not lacks_an_encoder:
            return last.id
    try:
        index = indexes.index(collection, report)
    except BeholderError:  # While a collection cannot be read, its marks wait.
        return None
    rows = next(iter(index.spaces.values())).sample
    images = [index.images[row] for row in rows]
    vectors = {model: space.raw(rows) for model, space in index.spaces.items()}
    with snapshots.written(home, images, vectors) as name, home.writing() as db:
        taken = Reference(
            profile_id=profile.id,
            collection_id=collection.id,
            revision=collection.revision,
            images=len(index.images),
            models=list(vectors),
            snapshot=name,
        )
        return queries.add(db, taken)


def _is_kept(home: Home, name: str) -> bool:
    """Whether a snapshot can be read. If not, its references go, so that they are taken again."""
    try:
        snapshots.read(home, name)
    except BeholderError:
        with home.writing() as db:
            queries.remove(db, name)
        return False
    return True
