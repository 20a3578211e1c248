"""The ways to rank, by number and name."""

from enum import IntEnum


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


DEFAULT_STAGE = Stage.PERSONAL
