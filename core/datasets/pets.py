"""The Oxford-IIIT Pet data set (Parkhi, Vedaldi, Zisserman and Jawahar, 2012)."""

import threading
from concurrent.futures import Future, wait
from pathlib import Path

from core.errors import BeholderError
from core.progress import Report
from core.tables.writing import csv_bytes

IMAGES = Path("oxford-iiit-pet", "images")
MEGABYTES = 775


def download(root: Path, report: Report) -> None:
    """Fills `root / IMAGES` with the photos, and a table of their breeds."""
    from torchvision.datasets import OxfordIIITPet

    done: Future[object] = Future()

    def fetch() -> None:
        try:
            done.set_result(OxfordIIITPet(root, download=True))
        except Exception as error:
            done.set_exception(error)

    # torchvision reports to a terminal only, so the archives are watched as they grow.
    threading.Thread(target=fetch, daemon=True).start()
    while not wait([done], timeout=0.5).done:
        size = sum(archive.stat().st_size for archive in root.glob("*/*.tar.gz"))
        report("Downloading the pets (MB)", min(size >> 20, MEGABYTES), MEGABYTES)
    if done.exception():
        raise BeholderError(
            "Could not download the Oxford-IIIT Pet data set. Check your connection and that 2 GB "
            "of disk are free, then refresh. The cartoon faces need no download."
        ) from done.exception()
    # The data set gives cats' breeds a capital letter.
    rows = [
        (photo.name, photo.stem.rpartition("_")[0].replace("_", " "), photo.name[0].isupper())
        for photo in sorted((root / IMAGES).glob("*.jpg"))
    ]
    (root / IMAGES / "tags.csv").write_bytes(csv_bytes(["file", "breed", "cat"], rows))
