"""The models that a collection can be indexed with."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Spec:
    title: str
    architecture: str
    tag: str
    repository: str
    dimensions: int
    tokenizer_files: tuple[str, ...] = ()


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
        "openai",
        "timm/vit_base_patch16_clip_224.openai",
        512,
    ),
    Model.SIGLIP2: Spec(
        "SigLIP 2 B/16",
        "ViT-B-16-SigLIP2",
        "webli",
        "timm/ViT-B-16-SigLIP2",
        768,
        ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    ),
}
