"""Which of two marks or attribute edits stands, when concepts or homes are merged."""

from collections.abc import Iterable
from typing import Any

from beholder.core import names
from beholder.core.judgment import Judgment
from beholder.db import marks, models, stamps
from beholder.db import profiles as profile_queries
from beholder.db.database import Db

_TIES = {judgment: place for place, judgment in enumerate([None, *Judgment])}


def of_mark(mark: Any) -> int:
    """The higher stands. Two homes can give out one stamp, and must then choose alike."""
    return mark.stamp * len(_TIES) + _TIES[mark.judgment]


def merge_marks(db: Db, source: models.Profile, target: models.Profile) -> None:
    """Copies the source's standing marks and retractions that are later than the target's.

    A retraction only takes back a mark that its own profile has had.
    """
    histories = [list(marks.originals(db, profile.id)) for profile in (source, target)]
    theirs, ours = ({mark.image: mark for mark in history} for history in histories)
    in_both = set.intersection(*({(m.image, m.stamp) for m in history} for history in histories))
    copies = []
    for image, mark in theirs.items():
        own = ours.get(image)
        earlier, later = sorted([mark, own or mark], key=of_mark)
        if earlier.judgment and not later.judgment and (image, earlier.stamp) not in in_both:
            # With a stamp above the retraction's, the mark stands in other homes too.
            copies.append(earlier._asdict() | {"stamp": later.stamp + 1})
        elif own is None or of_mark(mark) > of_mark(own):
            copies.append(mark._asdict())
    marks.append(db, [copy | {"profile_id": target.id} for copy in copies])
    stamps.observe(db, target.user_id, max((copy["stamp"] for copy in copies), default=0))


def merge_edits(db: Db, edits: Iterable[Any], target: models.Profile) -> None:
    """Copies each of the edits that is later than the target's last one of that phrase."""
    last = {names.key(each.text): _of_edit(each) for each in profile_queries.edits(db, target.id)}
    columns = ("text", "positive", "weight", "rationale", "created_at", "stamp")
    for edit in edits:
        if (key := names.key(edit.text)) not in last or _of_edit(edit) > last[key]:
            last[key] = _of_edit(edit)
            values = {column: getattr(edit, column) for column in columns}
            db.add(models.AttributeEdit(profile_id=target.id, **values))
            stamps.observe(db, target.user_id, edit.stamp)


def _of_edit(edit: Any) -> tuple[int, bool, float, str]:
    return edit.stamp, edit.positive, edit.weight, edit.rationale
