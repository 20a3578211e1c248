"""The ways to rank, by number and name."""

from enum import IntEnum

from beholder.core.learning.mode import Mode


class Stage(IntEnum):
    BASELINE = 1
    LINEAR = 2
    CONTRASTIVE = 3
    ENERGY = 4
    WEIGHTED_ENERGY = 5
    SAE_FEEDBACK = 6
    PERSONAL = 7

    @property
    def title(self) -> str:
        name = self.name.replace("_", " ").capitalize().replace("Sae", "SAE")
        return f"{self.value} {name}"

    @property
    def uses_attributes(self) -> bool:
        return self not in (Stage.BASELINE, Stage.SAE_FEEDBACK)

    @property
    def is_probabilistic(self) -> bool:
        """Whether it fits a posterior, which can join encoders, start from a group and explain."""
        return self is Stage.PERSONAL

    @property
    def modes(self) -> tuple[Mode, ...]:
        """The ways in which it can choose images. The last one learns fastest."""
        return (Mode.FIND, Mode.TEACH) if self.is_probabilistic else (Mode.FIND,)


DEFAULT_STAGE = Stage.PERSONAL
