"""Labels as CSV, as JSON Lines, and as images in a folder for each label."""

import io
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.tables.writing import csv_bytes
from beholder.core.workflows.profiles.labelling import Labelling

MOST_ZIPPED_BYTES = 2_000_000_000


def as_csv(labelling: Labelling) -> bytes:
    rows = (vars(label).values() for label in labelling.labels())
    return csv_bytes(["file", "probability", "label", "source"], rows)


def as_json_lines(labelling: Labelling) -> bytes:
    return "".join(json.dumps(vars(label)) + "\n" for label in labelling.labels()).encode()


def as_zip(labelling: Labelling) -> bytes:
    (originals, missing), packed = _originals(labelling), io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for name, content in _tables(labelling, missing).items():
            archive.writestr(name, content)
        for name, original in originals.items():
            archive.write(original, name)
    return packed.getvalue()


def write(labelling: Labelling, out: Path) -> list[str]:
    """Writes the format that the suffix names or, without a suffix, a folder of images.

    Gives the files that a folder lacks because they have left the disk.
    """
    formats = {".csv": as_csv, ".jsonl": as_json_lines}
    if out.suffix.lower() in formats:
        with written_whole(out) as file:
            file.write(formats[out.suffix.lower()](labelling))
        return []
    if out.suffix:
        raise BeholderError("Name a .csv file, a .jsonl file, or a folder without a suffix.")
    if out.resolve().is_relative_to(labelling.context.collection.folder):
        raise BeholderError("Choose a folder outside the collection's own, which is only read.")
    if out.exists() and any(out.iterdir()):
        raise BeholderError(f"{out} is not empty: older copies would be left under wrong labels.")
    originals, missing = _originals(labelling)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial", dir=out) as partial:
        for name, original in originals.items():
            Path(partial, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, Path(partial, name))
        for name, content in _tables(labelling, missing).items():
            Path(partial, name).write_bytes(content)
        for part in list(Path(partial).iterdir()):
            part.rename(out / part.name)
    return missing


def _originals(labelling: Labelling) -> tuple[dict[str, Path], list[str]]:
    """The files to copy, by their names in the export, and those that have left the disk."""
    folder, found, missing = labelling.context.collection.folder, {}, []
    for label in labelling.labels():
        if (folder / label.file).is_file():
            found[f"{label.label}/{label.file}"] = folder / label.file
        else:
            missing.append(label.file)
    if not found:
        raise BeholderError(
            f"None of the images is in {folder}. If it is on a drive, plug that in."
        )
    return found, sorted(missing)


def _tables(labelling: Labelling, missing: list[str]) -> dict[str, bytes]:
    gone = {"missing.csv": csv_bytes(["file"], zip(missing))} if missing else {}
    return {"labels.csv": as_csv(labelling), **gone}
