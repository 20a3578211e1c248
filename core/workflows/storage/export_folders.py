"""Writing an export into a folder, which may hold an earlier export and the user's own files."""

import re
from contextlib import ExitStack
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.workflows.home import Home
from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.storage import exports, log
from beholder.core.workflows.storage.exports import Format

BEGINNINGS = {
    **{re.escape(name): ",".join(columns[:6]) for name, columns in exports.COLUMNS.items()},
    re.escape(log.NAME): r'\{"format":\d+,"profiles":',
    r"qrels\.txt|stage\d[\w-]*\.qrels": r"\d+ 0 [0-9a-f]{64} [01]\n|\Z",
    r"stage\d[\w-]*\.run": r"\d+ Q0 [0-9a-f]{64} 1 \d+ {stem}\n",
}
"""How an export's files begin, by their names. Both are regular expressions."""
SIGNS = {Format.CSV: log.NAME, Format.TREC: "qrels.txt"}
"""The file that shows that a folder has an export in this format."""


def write(home: Home, folder: Path, form: Format, chosen: Filter) -> list[str]:
    """Replaces any earlier export, and gives the names of the new files.

    Both formats share tables, so where the earlier one had the other format, that is written too.
    """
    earlier = {path.name for path in folder.glob("*") if _is_exported(path)}
    files: dict[str, bytes] = {}
    for each, sign in SIGNS.items():
        if each is form or sign in earlier:
            files |= exports.export(home, each, chosen)
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise BeholderError(f"{folder / name} is not from an export. Choose another folder.")
    tables = files.keys() & exports.COLUMNS.keys()
    is_empty = all(files[name].count(b"\n") == 1 for name in tables)
    if is_empty and any((folder / n).read_bytes().count(b"\n") > 1 for n in tables & earlier):
        raise BeholderError(f"There is nothing to export, so the export in {folder} was kept.")
    with ExitStack() as writing:  # No file is put in place until all of them are written.
        for name, content in files.items():
            file = writing.enter_context(written_whole(folder / name))
            file.write(content)
            file.flush()
    for name in earlier - files.keys():
        (folder / name).unlink()
    return list(files)


def _is_exported(path: Path) -> bool:
    for name, beginning in BEGINNINGS.items():
        if re.fullmatch(name, path.name) and path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return bool(re.match(beginning.replace("{stem}", path.stem), file.read(500)))
    return False
