"""Running a user study, and reading what it found."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.names import counted
from beholder.core.studies import design
from beholder.core.tables.reading import read_text
from beholder.core.workflows.storage import exports
from beholder.core.workflows.studies import address, lifecycle, participants

if TYPE_CHECKING:
    import pandas as pd

    from beholder.api.home import Home
    from beholder.core.workflows.studies.results import StudyResults


class Study:
    """Tasks, conditions and participants. It always reads what is stored now."""

    def __init__(self, home: "Home", name: str) -> None:
        self.home, self.name = home, lifecycle.named(home, name).design.name

    def __repr__(self) -> str:
        people = counted(len(participants.every(self.stored)), "participant")
        return f"<Study {self.name!r}: {self.stored.state}, {people}>"

    @property
    def stored(self) -> lifecycle.Study:
        """Its record at this moment."""
        return lifecycle.named(self.home, self.name)

    @property
    def link(self) -> str:
        """The open link, through which anyone can take part."""
        return self._link(self.stored.token)

    def invite(self, count: int = 1) -> dict[str, str]:
        """Makes personal links. Gives them by pseudonym."""
        invited = participants.invite(self.stored, arguments.count(count, "count"))
        return {each.pseudonym: self._link(each.token) for each in invited}

    def status(self) -> "pd.DataFrame":
        """A row a participant: how far they are, and whether they look careless."""
        return self._results().progress

    def summary(self, measure: str = "precision") -> "pd.DataFrame":
        """Each condition's mean `precision` or `ndcg` in each session, with an interval."""
        return self._results().summary(_measure(measure))

    def tests(self, measure: str = "precision") -> "pd.DataFrame":
        """The paired comparisons between conditions, over participants."""
        return self._results().tests(_measure(measure))

    def tables(self) -> "dict[str, pd.DataFrame]":
        """All tables of the export, by name: `marks`, `scores`, `answers`, `agreement` and more."""
        return self._results().tables()

    def export(self, file: PathLike) -> None:
        """Writes a zip with the report, the tables, the TREC files and the design."""
        with feedback.working(), written_whole(arguments.path(file, "file")) as out:
            out.write(exports.zipped(self._results().files()))

    def verify(self) -> int:
        """Makes every analysed ranking again, and raises if one differs. Gives their number."""
        with feedback.working(self.home.on_progress) as report:
            differing, total = self._results().not_reproduced(report)
        if differing:
            raise BeholderError(f"{differing:,} of {counted(total, 'ranking')} came out otherwise.")
        return total

    def close(self) -> None:
        """Takes no more participants or marks."""
        lifecycle.set_open(self.stored, False)

    def exclude(self, participant: str, reason: str, excluded: bool = True) -> None:
        """Leaves a participant out of the results or, with `excluded=False`, lets them back in."""
        reason = arguments.text(reason, "reason")
        participants.set_excluded(self._participant(participant), excluded, reason)

    def withdraw(self, participant: str, confirm: Callable[[str], None] | None = None) -> None:
        """Erases a participant and all that they did. `confirm` is told so, and raises to stop."""
        person = self._participant(participant)
        if confirm:
            confirm(f"This erases {person.pseudonym}'s marks and answers for good.")
        participants.withdraw(person)

    def _link(self, token: str) -> str:
        return participants.link(address.current(self.home), token)

    def _participant(self, pseudonym: str) -> participants.Participant:
        return participants.named(self.stored, arguments.text(pseudonym, "participant"))

    def _results(self) -> "StudyResults":
        from beholder.core.workflows.studies.results import StudyResults

        return StudyResults(self.stored)


def design_of(given: PathLike | Mapping[str, Any]) -> design.Design:
    """The design in a dict or in a TOML file."""
    if isinstance(given, Mapping):
        return design.checked(dict(given))
    return design.from_toml(read_text(arguments.path(given, "design")))


def _measure(name: object) -> str:
    from beholder.core.studies.outcomes import MEASURES

    if arguments.text(name, "measure") not in MEASURES:
        raise arguments.refusal("measure", " or ".join(map(repr, MEASURES)), name)
    return str(name)
