"""Answers one query for sparql.py: with a header and rows, or with a message."""

import itertools
import json
import re
import sys
from typing import Any

from pyoxigraph import QueryBoolean, QuerySolutions, Store

MEMORY = 4_000_000_000


def answer(folder: str, text: str, prefixes: dict[str, str], most: int) -> object:
    try:
        Store().query(_without_service(text), prefixes=prefixes)
    except SyntaxError as error:
        where = str(error).partition(": expected")[0]
        return f"That is not a SELECT, ASK, CONSTRUCT or DESCRIBE query without SERVICE ({where})."
    found = Store.read_only(folder).query(text, prefixes=prefixes)
    if isinstance(found, QueryBoolean):
        return [["answer"], [str(bool(found)).lower()]]
    rows: Any = itertools.islice(found, most)
    return [
        [v.value for v in found.variables]
        if isinstance(found, QuerySolutions)
        else ["subject", "predicate", "object"],
        *([term and getattr(term, "value", str(term)) for term in row] for row in rows),
    ]


def _without_service(text: str) -> str:
    """SERVICE would reach the network. Misspelt, it parses only within a string or a name."""
    unescaped = re.sub(r"\\(?:u|U0000)00([4-7][0-9a-f])", _letter, text, flags=re.IGNORECASE)
    return re.sub(r"(?i)(serv)(ice)", r"\1z\2", unescaped)


def _letter(escape: re.Match[str]) -> str:
    return letter if (letter := chr(int(escape[1], 16))).isalpha() else escape[0]


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY if hard < 0 else min(MEMORY, hard), hard))
    try:
        print(json.dumps(answer(*json.load(sys.stdin))))
    except (OSError, RuntimeError, SyntaxError, ValueError) as problem:
        print(json.dumps(f"The query failed: {problem}"))
