"""Adding a collection."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike, Table, Texts
from beholder.core.images import folders
from beholder.core.tables.matching import Files
from beholder.core.workflows.collections import collections, defining, indexing, tag_tables

if TYPE_CHECKING:
    from beholder.api.home import Home


def add(
    home: "Home",
    name: str,
    folder: PathLike,
    model: Texts,
    tags: "Table | None",
    vectors: PathLike | Iterable[PathLike] | None,
    limit: defining.Subset,
    ray: str | None,
) -> indexing.Indexed:
    """Checks the arguments of `Home.add`, and indexes the folder."""
    name, folder = arguments.text(name, "name"), arguments.path(folder, "folder")
    models = [arguments.model(each) for each in arguments.several(model)]
    ready = [arguments.path(each, "vectors") for each in arguments.several(vectors)]
    if limit not in (None, "as before"):
        limit = arguments.count(limit, "limit")
    ray = arguments.text_or_none(ray, "ray")

    is_frame = arguments.is_pandas(tags, "DataFrame")
    file = None if tags is None or is_frame else arguments.path(tags, "tags")
    with feedback.working(home.on_progress) as report, ExitStack() as stack:
        if is_frame:  # It is checked first, and stored once there is a collection to hold it.
            table = stack.enter_context(arguments.table_file(tags, "tags"))
            defining.require_images(home, folder)
            tag_tables.check(table, Files(folders.image_paths(folder, home.cache), folder))
        done = indexing.add(home, name, folder, models, limit, file, ready, report, ray)
        if is_frame:
            unused = indexing.keep_tags(collections.named(home, name), table, report).unused
            done = replace(done, unused=list(dict.fromkeys(done.unused + unused)))
    return done
