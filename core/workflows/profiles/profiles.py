"""Users, and what their marks and attributes for a concept add up to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from beholder.core import limits, names
from beholder.core.attributes.attribute import Attribute, overlay
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment, decided
from beholder.core.workflows.collections import snapshots
from beholder.core.workflows.home import GoneError, Home
from beholder.core.workflows.profiles import precedence
from beholder.db import marks, models, sessions, stamps
from beholder.db import profiles as queries
from beholder.db.database import Db

GROUP = 50
"""The most users that a group is made of."""


@dataclass(frozen=True)
class Profile:
    home: Home = field(repr=False, compare=False)
    id: int
    uid: str
    """What a browser names it by; unlike `id`, it means nothing in another home."""
    user: str
    name: str
    query: str
    marks: dict[str, Judgment]
    """By image, in the order in which they were last changed."""
    edits: tuple[Attribute, ...]
    audited: frozenset[str]
    """Drawn for an audit, which stays a fair test only while no stage learns from it."""
    confirmed: frozenset[str]
    """Kept or flipped in a review, and not changed since."""
    example: str | None
    uses_group: bool
    threshold: float
    """The probability from which its labels call an image relevant."""

    @cached_property
    def fitted(self) -> dict[str, bool]:
        """The marks that stages learn from."""
        return {i: relevant for i, relevant in decided(self.marks).items() if i not in self.audited}

    @property
    def counts(self) -> Counter[Judgment]:
        return Counter(self.marks.values())


def user_names(home: Home) -> list[str]:
    with home.reading() as db:
        return queries.user_names(db)


def add_user(home: Home, name: str) -> str:
    """The user's name as it was first written."""
    with home.writing() as db:
        return user_row(db, name).name


def find(home: Home, user: str | None, concept: str, until: int | None = None) -> Profile | None:
    """The profile now, or with the marks up to a point in the log."""
    with home.reading() as db:
        row = queries.named(db, names.key(user or ""), names.key(concept))
        return _profile(home, db, row, until) if row else None


def id_of(home: Home, user: str, concept: str) -> int | None:
    """The id of the profile that a name leads to, without reading its marks."""
    with home.reading() as db:
        row = queries.named(db, names.key(user), names.key(concept))
        return row.id if row else None


def by_id(home: Home, profile_id: int, until: int | None) -> Profile | None:
    with home.reading() as db:
        row = db.get(models.Profile, profile_id)
        return _profile(home, db, row, until) if row else None


def query_for(home: Home, user: str | None, concept: str) -> str:
    """A concept that was renamed is still searched in the words of its first query."""
    with home.reading() as db:
        row = queries.named(db, names.key(user or ""), key := names.key(concept))
    return row.query if row and names.key(row.name) == key != names.key(row.query) else concept


def require(home: Home, user: str, concept: str) -> Profile:
    if profile := find(home, user, concept):
        return profile
    raise BeholderError(f'{user} has no profile of "{concept}" yet. Mark some images first.')


def others(home: Home, user: str | None, concept: str, until: int | None = None) -> list[Profile]:
    """Other users' profiles of the concept, under any name that it has had."""
    with home.reading() as db:
        own = queries.named(db, names.key(user or ""), names.key(concept))
        keys = queries.name_keys(db, own.id) if own else [names.key(concept)]
        rows = queries.sharing(db, keys, names.key(user or ""))[:GROUP]
        return [_profile(home, db, row, until) for row in rows]


def choose_group(home: Home, user: str, concept: str, uses_group: bool) -> None:
    with home.writing() as db:
        profile_row(db, user, concept).uses_group = uses_group


def set_threshold(profile: Profile, threshold: float) -> None:
    with profile.home.writing() as db:
        db.get_one(models.Profile, profile.id).threshold = threshold


def taught(home: Home, user: str) -> dict[str, str]:
    """The first query of each concept that the user has marks or attributes for, by its name."""
    with home.reading() as db:
        return {row.name: row.query for row in queries.taught(db, names.key(user))}


def taught_names(home: Home, user: str) -> dict[int, str]:
    """The name of each of those concepts, by its profile's id."""
    with home.reading() as db:
        return {row.id: row.name for row in queries.taught(db, names.key(user))}


def profile_row(db: Db, user: str, concept: str) -> models.Profile:
    """Users and concepts are created on first use."""
    concept = names.tidy(concept, "concept")
    if row := queries.named(db, names.key(user), names.key(concept)):
        return row
    row = models.Profile(user=user_row(db, user), name=concept, query=concept)
    db.add(row)
    db.flush()
    db.add(models.ProfileName(user_id=row.user_id, key=names.key(concept), profile_id=row.id))
    return row


def standing(history: Iterable[Any]) -> dict[str, Judgment]:
    """The marks that rows of the log leave in force."""
    latest: dict[str, Judgment] = {}
    for row in history:
        latest.pop(row.image, None)
        if row.judgment:
            latest[row.image] = Judgment(row.judgment)
    return latest


def edit_attribute(home: Home, user: str, concept: str, attribute: Attribute) -> None:
    """Adds or reweights a phrase, or with weight 0 removes it, whoever suggests it later."""
    text = names.tidy(attribute.text, "attribute")
    with home.writing() as db:
        row = profile_row(db, user, concept)
        if len(overlay(_edits(db, row.id), [attribute])) > limits.ATTRIBUTES:
            raise BeholderError(f"A profile holds at most {limits.ATTRIBUTES} attributes.")
        (stamp,) = stamps.take(db, row.id)
        said = {name: getattr(attribute, name) for name in ("positive", "weight", "rationale")}
        db.add(models.AttributeEdit(profile_id=row.id, text=text, stamp=stamp, **said))


def rename(profile: Profile, name: str) -> None:
    name = names.tidy(name, "concept's name")
    with profile.home.writing() as db:
        row = _unmerged_row(db, profile)
        other = queries.named(db, row.user.key, names.key(name))
        if other is None:
            db.add(models.ProfileName(user_id=row.user_id, key=names.key(name), profile_id=row.id))
        elif other in queries.taught(db, row.user.key) and other is not row:
            raise BeholderError(f'"{name}" already names one of your concepts. Merge them instead.')
        elif other is not row:
            _merge(db, other, row)
        row.name = name


def merge(source: Profile, target: Profile) -> None:
    """Adds `source` to `target`. Where they differ on an image or a phrase, the later stands."""
    if source.id == target.id or source.user != target.user:
        raise BeholderError("Choose another of your concepts to merge into.")
    with source.home.writing() as db:
        _merge(db, _unmerged_row(db, source), _unmerged_row(db, target))


def delete(profile: Profile) -> None:
    """Erases its marks, attributes and rankings."""
    with profile.home.writing() as db:
        queries.remove(db, _unmerged_row(db, profile).id)
    snapshots.remove_unused(profile.home)


def _unmerged_row(db: Db, profile: Profile) -> models.Profile:
    """A profile that was merged into another meanwhile counts as gone."""
    row = db.get_one(models.Profile, profile.id)
    if row.merged_into_id:
        raise GoneError
    return row


def _merge(db: Db, source: models.Profile, target: models.Profile) -> None:
    # The log is only added to, so both profiles' past sessions stay as they were.
    precedence.merge_marks(db, source, target)
    precedence.merge_edits(db, queries.edits(db, source.id), target)
    queries.move_names(db, source.id, target.id)
    source.merged_into_id = target.id


def user_row(db: Db, name: str) -> models.User:
    name = names.tidy(name, "user's name", limits.NAME_CHARACTERS)
    row = queries.user(db, names.key(name)) or models.User(name=name, key=names.key(name))
    db.add(row)
    return row


def _edits(db: Db, profile_id: int) -> tuple[Attribute, ...]:
    latest = {names.key(edit.text): edit for edit in queries.edits(db, profile_id)}
    return tuple(Attribute(e.text, e.positive, e.weight, e.rationale) for e in latest.values())


def _profile(home: Home, db: Db, row: models.Profile, until: int | None) -> Profile:
    history = marks.history(db, row.id, until)
    origins = {mark.image: mark.origin for mark in history}
    return Profile(
        home,
        row.id,
        row.uid,
        row.user.name,
        row.name,
        row.query,
        standing(history),
        _edits(db, row.id),
        frozenset(sessions.audited(db, row.id, until)),
        frozenset(image for image, origin in origins.items() if origin == "review"),
        row.example,
        row.uses_group,
        row.threshold,
    )
