"""The models that a collection can be indexed with."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Spec:
    title: str
    architecture: str
    repository: str
    dimensions: int
    tokenizer_files: tuple[str, ...]
    colours: tuple[tuple[float, ...], tuple[float, ...]]
    """The means and deviations of red, green and blue that its input is scaled by."""
    squashes: bool
    """It takes the whole picture, out of shape, and not its middle square."""


class Model(StrEnum):
    CLIP = "clip"
    SIGLIP2 = "siglip2"

    @property
    def spec(self) -> Spec:
        return _SPECS[self]


_SPECS = {
    # Plain "ViT-B-16" would load OpenAI's weights and run them with the wrong activation.
    Model.CLIP: Spec(
        "CLIP ViT-B/16",
        "ViT-B-16-quickgelu",
        "timm/vit_base_patch16_clip_224.openai",
        512,
        ("tokenizer.json",),
        ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
        squashes=False,
    ),
    Model.SIGLIP2: Spec(
        "SigLIP 2 B/16",
        "ViT-B-16-SigLIP2",
        "timm/ViT-B-16-SigLIP2",
        768,
        ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
        ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
        squashes=True,
    ),
}
