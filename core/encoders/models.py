"""Encoders: a model's weights, together with how a picture is prepared for it."""

import hashlib
import json
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError
from pydantic_core import core_schema

from beholder.core.errors import BeholderError
from beholder.core.progress import Report, silent

Colour = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
OPEN_CLIP_NAME = r"^(hf-hub:)?\w[\w.+-]{0,95}/\w[\w.+-]{0,95}$"


class Spec(BaseModel):
    """All that decides an image's vector."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    title: str
    architecture: str | None
    """open_clip's name for it, or None if the repository describes it."""
    repository: Annotated[str, Field(pattern=OPEN_CLIP_NAME)]
    weights: Annotated[str, Field(pattern=r"^\w+\.(safetensors|bin)$")] = (
        "open_clip_model.safetensors"
    )
    sha256: str | None = None
    """Of the weights, for a model that is not built in."""
    dimensions: Annotated[int, Field(gt=0, le=65_536)]
    size: tuple[Annotated[int, Field(gt=0, le=4096)], Annotated[int, Field(gt=0, le=4096)]]
    """The width and height of its input."""
    resize: Literal["shortest", "squash", "longest"]
    """It takes the picture's middle, all of it out of shape, or all of it on a black ground."""
    interpolation: Literal["bicubic", "bilinear"] = "bicubic"
    colours: tuple[Colour, Colour]
    """The means and deviations of red, green and blue that its input is scaled by."""

    def record(self) -> dict[str, Any]:
        """The spec as values for JSON."""
        return self.model_dump(mode="json")

    @cached_property
    def key(self) -> str:
        """What its vectors are stored under."""
        if self.name in _BUILT_IN:
            return self.name
        record = self.model_dump_json(exclude={"title"}, exclude_defaults=True)
        return hashlib.sha256(record.encode()).hexdigest()[:16]


class Model(str):
    """An encoder's name, which carries its spec."""

    CLIP: ClassVar["Model"]
    SIGLIP2: ClassVar["Model"]

    def __new__(cls, name: str) -> "Model":
        if isinstance(name, Model):
            return name
        return _BUILT_IN.get(name.lower()) or super().__new__(cls, name)

    @cached_property
    def spec(self) -> Spec:
        """As it was stored or, for a bare name, as open_clip and the hub describe it now."""
        return self.resolved().spec

    def resolved(self, report: Report = silent) -> "Model":
        """With its spec at hand, which can take a download."""
        if "spec" in vars(self):
            return self
        from beholder.core.encoders import catalogue

        return Model.of(catalogue.spec_of(str(self), report))

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.spec.title if self in _BUILT_IN else str(self)

    @classmethod
    def built_in(cls) -> tuple["Model", ...]:
        return tuple(_BUILT_IN.values())

    @classmethod
    def of(cls, spec: Spec) -> Self:
        model = super().__new__(cls, spec.name)
        model.spec = spec
        return model

    @classmethod
    def from_record(cls, record: object) -> "Model":
        """Reads what `Spec.record` gave, or refuses it."""
        refusal = BeholderError("Its encoder is damaged, or needs a newer Beholder.")
        try:
            spec = Spec.model_validate(record)
        except ValidationError as error:
            raise refusal from error
        if known := _BUILT_IN.get(spec.name):
            if known.spec.record() | {"title": spec.title} != spec.record():
                raise refusal
            return known
        if not spec.sha256:
            raise refusal
        return cls.of(spec)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy keeps its spec, and a built-in one stays the very same object."""
        return Model.from_stored, (self.stored() if "spec" in vars(self) else str(self),)

    def stored(self) -> str:
        """The name of a built-in encoder, or the spec of any other as JSON."""
        return str(self) if self in _BUILT_IN else self.spec.model_dump_json()

    @classmethod
    def from_stored(cls, stored: str) -> "Model":
        return cls.from_record(json.loads(stored)) if stored.startswith("{") else cls(stored)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        name = core_schema.str_schema(
            pattern="|".join([OPEN_CLIP_NAME, *map("^{}$".format, _BUILT_IN)])
        )
        return core_schema.no_info_after_validator_function(cls, name)


Model.CLIP = Model.of(
    Spec(
        name="clip",
        title="CLIP ViT-B/16",
        # Plain "ViT-B-16" would load OpenAI's weights and run them with the wrong activation.
        architecture="ViT-B-16-quickgelu",
        repository="timm/vit_base_patch16_clip_224.openai",
        dimensions=512,
        size=(224, 224),
        resize="shortest",
        colours=((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
    )
)
Model.SIGLIP2 = Model.of(
    Spec(
        name="siglip2",
        title="SigLIP 2 B/16",
        architecture="ViT-B-16-SigLIP2",
        repository="timm/ViT-B-16-SigLIP2",
        dimensions=768,
        size=(224, 224),
        resize="squash",
        colours=((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    )
)
_BUILT_IN: dict[str, Model] = {str(model): model for model in (Model.CLIP, Model.SIGLIP2)}
"""Their specs never change, as their names key stored vectors. Another spec takes another name."""
