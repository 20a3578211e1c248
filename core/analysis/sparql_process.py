"""Answers one query for sparql.py: with a header and rows, or with a message."""

import itertools
import json
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pyoxigraph import Literal, QueryBoolean, QuerySolutions, Store

MEMORY = 4_000_000_000
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPES: list[tuple[set[str], Callable[[str], object]]] = [
    ({"boolean"}, lambda text: text in ("true", "1")),
    ({"integer"}, int),
    ({"integer", "decimal", "float", "double"}, float),
]


def answer(folder: str, text: str, prefixes: dict[str, str], most: int) -> object:
    if problem := _syntax_error(text, prefixes):
        if not _syntax_error(re.sub(r"(?i)service(\s*silent)?", "GRAPH", text), prefixes):
            return "Write the query without SERVICE: it may not reach other machines."
        return f"That is not a valid SELECT, ASK, CONSTRUCT or DESCRIBE query ({problem})."
    found = Store.read_only(folder).query(text, prefixes=prefixes)
    if isinstance(found, QueryBoolean):
        return [["answer"], [bool(found)]]
    rows: Any = itertools.islice(found, most)
    return [
        [v.value for v in found.variables]
        if isinstance(found, QuerySolutions)
        else ["subject", "predicate", "object"],
        *zip(*map(_values, zip(*rows, strict=True)), strict=True),
    ]


def _syntax_error(text: str, prefixes: dict[str, str]) -> str | None:
    """Where the query breaks the grammar, which here has no SERVICE."""
    try:
        Store().query(_without_service(text), prefixes=prefixes)
    except SyntaxError as error:
        return str(error).partition(": expected")[0]
    return None


def _values(column: Sequence[Any]) -> list[object]:
    """A column as numbers or as truth values if all its terms are such, and otherwise as text."""
    texts = [None if term is None else getattr(term, "value", str(term)) for term in column]
    kinds = {
        term.datatype.value.removeprefix(XSD) if isinstance(term, Literal) else ""
        for term in column
        if term is not None
    }
    for accepted, convert in TYPES:
        if kinds <= accepted:
            with suppress(ValueError):
                return [None if text is None else convert(text) for text in texts]
    return list(texts)


def _without_service(text: str) -> str:
    """SERVICE would reach the network. Misspelt, it parses only within a string or a name."""
    unescaped = re.sub(r"\\(?:u|U0000)00([4-7][0-9a-f])", _letter, text, flags=re.IGNORECASE)
    return re.sub(r"(?i)(servi)c(e)", r"\1z\2", unescaped)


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
