"""The spec of any open_clip model, from its name. Importing this costs seconds."""

import json
import re
from typing import Any

import open_clip
from open_clip.transform import PreprocessCfg

from beholder.core.encoders import hub
from beholder.core.encoders.models import OPEN_CLIP_NAME, Spec
from beholder.core.errors import BeholderError
from beholder.core.images.identity import file_hash
from beholder.core.progress import Report


def spec_of(name: str, report: Report) -> Spec:
    """Reads `hf-hub:OWNER/REPO` or `ARCHITECTURE/PRETRAINED`, and downloads its weights."""
    if not re.fullmatch(OPEN_CLIP_NAME, name):
        raise BeholderError(
            f"There is no model {name}. Give clip, siglip2, or an open_clip model as "
            "hf-hub:OWNER/REPO or ARCHITECTURE/PRETRAINED."
        )
    try:
        architecture, repository, network, preparing = _described(name, report)
        size = network["vision_cfg"].get("image_size", 224)
        preparing = vars(PreprocessCfg()) | preparing
        own_file = preparing.get("hf_hub", "").rpartition("/")[2] if architecture else None
        files = [own_file] if own_file else [hub.WEIGHTS, hub.OLDER_WEIGHTS]
        weights = hub.first_of(repository, files, name, report)
        return Spec(
            name=name,
            title=name,
            architecture=architecture,
            repository=repository,
            weights=weights.name,
            sha256=file_hash(weights),
            dimensions=network["embed_dim"],
            size=(size, size) if isinstance(size, int) else size[::-1],
            resize=preparing["resize_mode"],
            interpolation=preparing["interpolation"],
            colours=(preparing["mean"], preparing["std"]),
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BeholderError(f"{name} is not an open_clip model of images and text.") from error


def _described(name: str, report: Report) -> tuple[str | None, str, Any, Any]:
    """Its architecture and repository, and the settings of its network and of its input."""
    if (repository := name.removeprefix("hf-hub:")) != name:
        config = json.loads(hub.first_of(repository, [hub.CONFIG], name, report).read_bytes())
        return None, repository, config["model_cfg"], config.get("preprocess_cfg", {})
    architecture, tag = name.split("/")
    pretrained = open_clip.get_pretrained_cfg(architecture, tag)
    if not pretrained.get("hf_hub"):
        tags = ", ".join(open_clip.list_pretrained_tags_by_model(architecture))
        hint = f"{architecture} has: {tags}." if tags else f"For a repository, give hf-hub:{name}."
        raise BeholderError(f"open_clip has no model {name} on the hub. {hint}")
    # open_clip would only warn, and run these weights with the wrong activation.
    if pretrained.get("quick_gelu") and not architecture.endswith("-quickgelu"):
        architecture += "-quickgelu"
    repository = pretrained["hf_hub"].rpartition("/")[0]
    return architecture, repository, open_clip.get_model_config(architecture), pretrained
