"""Read-only SPARQL over a run's graph, in a process that can be stopped."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import Quad, Store

from beholder.core import limits
from beholder.core.analysis.graph import PREFIXES
from beholder.core.errors import BeholderError

ABANDONED_SECONDS = 7 * 24 * 3600
EXAMPLES = {
    "The least accurate tags": """\
SELECT ?tag ?results ?accuracy ?rating WHERE {
  ?group a bh:Tag ; rdfs:label ?tag ; bh:results ?results ;
         bh:accuracy ?accuracy ; bh:rating ?rating .
  FILTER (?rating != "too small")
} ORDER BY ?accuracy LIMIT 20""",
    "The commonest confusions": """\
SELECT ?label ?prediction (COUNT(*) AS ?times) WHERE {
  ?result bh:correct false ; bh:label ?label .
  OPTIONAL { ?result bh:prediction ?prediction }
} GROUP BY ?label ?prediction ORDER BY DESC(?times) LIMIT 20""",
    "Errors by occluded region": """\
SELECT ?region (COUNT(DISTINCT ?result) AS ?errors) WHERE {
  ?result bh:correct false ; bh:image ?image .
  ?image bh:occluded [ rdfs:label ?region ] .
} GROUP BY ?region ORDER BY DESC(?errors)""",
    "Errors with eyewear and no hat": """\
SELECT ?file ?prediction WHERE {
  ?result bh:correct false ; bh:image ?image .
  ?image bh:file ?file ; bh:has [ rdfs:label "Eyewear" ] ; bh:lacks [ rdfs:label ?hat ] .
  FILTER (REGEX(?hat, "(^|_| )hat$", "i"))
  OPTIONAL { ?result bh:prediction ?prediction }
}""",
}


@dataclass(frozen=True)
class Solutions:
    columns: list[str]
    rows: list[list[str | float | bool | None]]
    is_cut: bool


class Graph:
    """An Oxigraph store in a folder that lasts as long as this does."""

    def __init__(self, quads: Iterable[Quad], within: Path) -> None:
        within.mkdir(parents=True, exist_ok=True)
        for left in within.iterdir():  # By a process that was killed.
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
        self._folder = tempfile.TemporaryDirectory(dir=within, ignore_cleanup_errors=True)
        Store(self._folder.name).bulk_extend(quads)

    def query(self, text: str) -> Solutions:
        if len(text) > limits.SPARQL_CHARACTERS:
            raise BeholderError(f"A query has at most {limits.SPARQL_CHARACTERS:,} characters.")
        asked = json.dumps([self._folder.name, text, PREFIXES, limits.SPARQL_ROWS + 1])
        command = [sys.executable, "-P", str(Path(__file__).with_name("sparql_process.py"))]
        try:
            done = subprocess.run(
                command, input=asked, capture_output=True, text=True, timeout=limits.SPARQL_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise BeholderError(f"The query was stopped after {limits.SPARQL_SECONDS} s.") from None
        if done.returncode:
            raise BeholderError("The query needs more memory than it may have.")
        answer = json.loads(done.stdout)
        if isinstance(answer, str):
            raise BeholderError(answer)
        columns, *rows = answer
        return Solutions(columns, rows[: limits.SPARQL_ROWS], len(rows) > limits.SPARQL_ROWS)
