"""The Oxford-IIIT Pet data set (Parkhi, Vedaldi, Zisserman and Jawahar, 2012)."""

import tarfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.progress import Report
from beholder.core.tables.writing import csv_bytes

IMAGES = Path("oxford-iiit-pet", "images")


def download(root: Path, report: Report) -> None:
    """Fills `root / IMAGES` with the photos, and a table of their breeds."""
    from torchvision.datasets import OxfordIIITPet

    try:
        # torchvision's own download cannot be watched or stopped, so it only unpacks.
        for url, md5 in OxfordIIITPet._RESOURCES:
            _fetch(url, md5, root / IMAGES.parent / url.rpartition("/")[2], report)
        report("Unpacking the pets", 0, 0)
        OxfordIIITPet(root, download=True)
    except (OSError, HTTPException, RuntimeError, tarfile.TarError) as error:
        raise BeholderError(
            "Could not download the Oxford-IIIT Pet data set. Check your connection and that 2 GB "
            "of disk are free, then refresh. The cartoon faces need no download."
        ) from error
    # The data set gives cats' breeds a capital letter.
    rows = [
        (photo.name, photo.stem.rpartition("_")[0].replace("_", " "), photo.name[0].isupper())
        for photo in sorted((root / IMAGES).glob("*.jpg"))
    ]
    (root / IMAGES / "tags.csv").write_bytes(csv_bytes(["file", "breed", "cat"], rows))


def _fetch(url: str, md5: str, archive: Path, report: Report) -> None:
    from torchvision.datasets.utils import check_integrity

    if check_integrity(archive, md5):
        return
    with urllib.request.urlopen(url, timeout=30) as reply, written_whole(archive) as file:
        size = int(reply.headers.get("Content-Length", 0))
        while chunk := reply.read1(1 << 20):
            file.write(chunk)
            report("Downloading the pets (MB)", file.tell() >> 20, size >> 20)
    if not check_integrity(archive, md5):
        raise OSError(f"{archive.name} came damaged")
