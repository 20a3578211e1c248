"""A profile at one moment, in a file that needs no home. docs/classifier.md has the format."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import safetensors.numpy
from PIL import Image
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open

from beholder.core.encoders import batches
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.images import decoding, folders
from beholder.core.judgment import Judgment
from beholder.core.learning.audit import Estimate
from beholder.core.learning.likelihoods import sigmoid
from beholder.core.progress import Report, silent
from beholder.core.settings import read_settings
from beholder.core.vectors import Floats, unit

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "beholder-classifier"
VERSION = 1

PathLike: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = PathLike | Image.Image


@dataclass(frozen=True)
class Audit:
    """How good the labels were at the classifier's threshold, in the collection that it is from."""

    images: int
    """How many were drawn at random and marked."""
    level: float
    """Of the estimates' intervals."""
    precision: Estimate | None
    recall: Estimate | None


@dataclass(frozen=True, eq=False)
class Classifier:
    """Labels any image: P(relevant) = σ(intercept + Σ weights · unit vector), over the encoders."""

    concept: str
    threshold: float
    """The probability from which an image is relevant."""
    audit: Audit | None
    weights: Mapping[Model, Floats] = field(repr=False)
    intercept: float = field(repr=False)
    allows_int8: bool = field(default=True, repr=False)
    """False if it was taught on ready vectors, which int8 is too coarse to match."""

    def predict(
        self, images: Picture | Iterable[Picture], report: Report = silent
    ) -> "pd.DataFrame":
        """Gives the columns `file`, `probability` and `label`, in the order of `images`.

        `images` is a folder, or paths and PIL images. One that cannot be read has no row, and
        `attrs["skipped"]` gives the reason by its name. The index counts it all the same.
        """
        import pandas as pd

        names, pictures = _listed(images)
        log_odds, problems = self._log_odds(pictures, report)
        skipped = {names[at] or f"image {at}": problems[at] for at in sorted(problems)}
        if names and len(problems) == len(names):
            name, reason = next(iter(skipped.items()))
            raise BeholderError(f"No image can be read. {name}: {reason}.")
        chances = sigmoid(log_odds)
        labels = np.where(chances >= self.threshold, Judgment.RELEVANT, Judgment.IRRELEVANT)
        table = pd.DataFrame({"file": names, "probability": chances, "label": labels})
        table = table.drop(index=list(problems))
        table.attrs["skipped"] = skipped
        return table

    def save(self, path: PathLike) -> None:
        """Writes the classifier to a `.safetensors` file."""
        path = Path(path).expanduser()
        if path.suffix.lower() != ".safetensors" or path.is_dir():
            raise BeholderError(f"Name a .safetensors file, not {path}.")
        with written_whole(path) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of its file."""
        tensors = {f"weights.{n}": w.astype("<f4") for n, w in enumerate(self.weights.values())}
        tensors["intercept"] = np.array([self.intercept], "<f4")
        metadata = {
            "format": FORMAT,
            "version": str(VERSION),
            "concept": self.concept,
            "threshold": json.dumps(self.threshold),
            "encoders": json.dumps([model.spec.record() for model in self.weights]),
            "int8": json.dumps(self.allows_int8),
            "audit": json.dumps(self.audit and asdict(self.audit)),
        }
        return safetensors.numpy.save(tensors, metadata | {"sha256": _checksum(metadata, tensors)})

    def _log_odds(self, pictures: list[Picture], report: Report) -> tuple[Floats, dict[int, str]]:
        """Each picture's log-odds, and by position the reason for each that cannot be read."""
        log_odds, device = np.full(len(pictures), self.intercept), read_settings().device
        problems: dict[int, str] = {}

        def read(model: Model, key: str) -> Image.Image:
            return _read(pictures[int(key)], batches.decoded_side(model))

        for model, weights in self.weights.items():
            keys, done = [str(at) for at in range(len(pictures)) if at not in problems], 0
            load = partial(read, model)
            made = batches.embedded(model, keys, load, device, report, self.allows_int8)
            for batch in made if keys else ():
                if rows := list(map(int, batch.thumbnails)):
                    log_odds[rows] += unit(batch.vectors) @ weights
                problems |= {int(at): reason for at, reason in batch.problems.items()}
                done += len(rows) + len(batch.problems)
                report(f"Embedding with {model.title}", done, len(keys))
        return log_odds, problems


def load(path: PathLike) -> Classifier:
    """Reads a classifier's file, or refuses one that is damaged or from a newer release."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise BeholderError(f"There is no file {path}.")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise ValueError("Another program's tensors.")
            if int(metadata["version"]) > VERSION:
                raise BeholderError(f"{path} was written by a newer Beholder. Upgrade to use it.")
            return _checked(metadata, {name: file.get_tensor(name) for name in file.offset_keys()})
    except (SafetensorError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise BeholderError(
            f"{path} is damaged, or is no Beholder classifier. Copy or save it again."
        ) from error


def _checked(metadata: dict[str, str], tensors: dict[str, Floats]) -> Classifier:
    if metadata.pop("sha256") != _checksum(metadata, tensors):
        raise ValueError("The checksum differs.")
    models = map(Model.from_record, json.loads(metadata["encoders"]))
    weights = {model: tensors[f"weights.{n}"] for n, model in enumerate(models)}
    threshold = float(metadata["threshold"])
    fits = all(own.shape == (model.spec.dimensions,) for model, own in weights.items())
    is_finite = all(np.isfinite(tensor).all() for tensor in tensors.values())
    if not (weights and fits and is_finite and 0 <= threshold <= 1):
        raise ValueError("A value is out of range.")
    audit = TypeAdapter[Audit | None](Audit | None).validate_json(metadata["audit"])
    intercept, allows_int8 = tensors["intercept"].item(), metadata["int8"] == "true"
    return Classifier(metadata["concept"], threshold, audit, weights, intercept, allows_int8)


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Floats]) -> str:
    """safetensors has none, and would read a changed weight without a word."""
    texts = [f"{metadata[key]}\n".encode() for key in sorted(metadata)]
    numbers = [tensors[name].tobytes() for name in sorted(tensors)]
    return hashlib.sha256(b"".join(texts + numbers)).hexdigest()


def _listed(images: Picture | Iterable[Picture]) -> tuple[list[str | None], list[Picture]]:
    """Each picture's name, if it has one, and the pictures. A folder's are named from its top."""
    if isinstance(images, str | os.PathLike) and not Path(images).expanduser().is_file():
        if not (folder := Path(images).expanduser()).is_dir():
            raise BeholderError(f"There is no file or folder {folder}.")
        files = sorted(folders.picture_paths(folder, apart_from=read_settings().home / "cache"))
        if not files:
            raise BeholderError(f"{folder} holds no images.")
        return list(files), [folder / file for file in files]
    if isinstance(images, str) or not isinstance(images, Iterable):
        images = [images]
    pictures = list(images)
    return [_name(each) for each in pictures], pictures


def _name(picture: object) -> str | None:
    if isinstance(picture, Image.Image):
        return os.fsdecode(getattr(picture, "filename", "")) or None
    if isinstance(picture, str | os.PathLike):
        return os.fsdecode(picture)
    raise BeholderError(f"Give a folder, paths or PIL images, not {type(picture).__name__}.")


def _read(picture: Picture, side: int) -> Image.Image:
    if isinstance(picture, Image.Image):
        return decoding.from_pillow(picture, side)
    if not (path := Path(picture).expanduser()).exists():
        raise BeholderError("there is no such file")
    folders.stamp(str(path))
    return decoding.open_picture(path, side)
