"""Labels as CSV, as JSON Lines, and as images in a folder for each label."""

import io
import json
import shutil
import zipfile
from pathlib import Path

from core.errors import BeholderError
from core.files import written_whole
from core.tables.writing import csv_bytes
from core.workflows.labelling import Labelling

MOST_ZIPPED_BYTES = 2_000_000_000


def as_csv(labelling: Labelling) -> bytes:
    rows = (vars(label).values() for label in labelling.labels())
    return csv_bytes(["file", "probability", "label", "source"], rows)


def as_json_lines(labelling: Labelling) -> bytes:
    return "".join(json.dumps(vars(label)) + "\n" for label in labelling.labels()).encode()


def as_zip(labelling: Labelling) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        archive.writestr("labels.csv", as_csv(labelling))
        for name, original in _copies(labelling).items():
            archive.write(original, name)
    return packed.getvalue()


def write(labelling: Labelling, out: Path) -> None:
    """The suffix gives the format; without one, `out` becomes a folder of images."""
    formats = {".csv": as_csv, ".jsonl": as_json_lines}
    if out.suffix.lower() in formats:
        with written_whole(out) as file:
            file.write(formats[out.suffix.lower()](labelling))
    elif out.suffix:
        raise BeholderError("Name a .csv file, a .jsonl file, or a folder without a suffix.")
    elif out.resolve().is_relative_to(labelling.context.collection.folder):
        raise BeholderError("Choose a folder outside the collection's own, which is only read.")
    elif out.exists() and any(out.iterdir()):
        raise BeholderError(f"{out} is not empty: older copies would be left under wrong labels.")
    else:
        for name, original in _copies(labelling).items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, out / name)
        write(labelling, out / "labels.csv")


def _copies(labelling: Labelling) -> dict[str, Path]:
    folder = labelling.context.collection.folder
    return {f"{label.label}/{label.file}": folder / label.file for label in labelling.labels()}
