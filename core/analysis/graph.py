"""A run as RDF: its results, images and tags, with all that the rules derive."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize

from beholder.core.analysis.analysis import ESTIMATE, Analysis
from beholder.core.analysis.rules import Thresholds
from beholder.core.tables.tags import NO, YES

PREFIXES = {
    "bh": "urn:beholder:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


def quads(analysis: Analysis, thresholds: Thresholds) -> Iterator[Quad]:
    groups = {name: _own("group", name) for name in analysis.nodes}
    for name, group in analysis.groups(analysis.everything).items():
        node, tally = group.node, group.tally
        kind = "Region" if node.is_region else "Class" if node.children else "Tag"
        yield from _about(
            groups[name],
            kind,
            results=tally.total,
            right=tally.correct,
            accuracy=tally.accuracy,
            rating=thresholds.rating(tally.correct, tally.total),
            worse=group.is_worse,
            estimate=name.endswith(ESTIMATE),
        )
        yield Quad(groups[name], _term("rdfs:label"), Literal(name))
        if node.iri:
            yield Quad(groups[name], _term("rdfs:seeAlso"), NamedNode(node.iri))
        for child in node.children:
            under = _term("bh:covers" if node.is_region else "rdfs:subClassOf")
            yield Quad(groups[child.name], under, groups[name])

    rows: dict[str, int] = {}
    for number, (result, own) in enumerate(zip(analysis.results, analysis.rows, strict=True), 1):
        subject = _own("result", str(number))
        said = {"label": result.label, "prediction": result.prediction, "correct": result.correct}
        yield from _about(subject, "Result", **said)
        for file, row in zip(result.files, own, strict=True):
            rows[file] = row
            yield Quad(subject, _term("bh:image"), _own("image", file))

    nodes = list(analysis.nodes.values())
    has, lacks, occluded = map(_term, ("bh:has", "bh:lacks", "bh:occluded"))
    verdicts = np.array([analysis.of_files(node) for node in nodes]).reshape(
        len(nodes), len(analysis.tags.files) + 1
    )
    # That a file is in one folder says enough about the others.
    is_flag = np.array([node.name in analysis.tags.flags for node in nodes], bool)
    for file, row in rows.items():
        image = _own("image", file)
        yield from _about(image, "Image", file=file)
        for at in np.flatnonzero(verdicts[:, row] == YES).tolist():
            yield Quad(image, occluded if nodes[at].is_region else has, groups[nodes[at].name])
        for at in np.flatnonzero((verdicts[:, row] == NO) & is_flag).tolist():
            yield Quad(image, lacks, groups[nodes[at].name])


def turtle(analysis: Analysis, thresholds: Thresholds) -> bytes:
    return serialize(quads(analysis, thresholds), None, RdfFormat.TURTLE, prefixes=PREFIXES) or b""


def _about(subject: NamedNode, kind: str, **values: Any) -> Iterator[Quad]:
    yield Quad(subject, _term("rdf:type"), _term(f"bh:{kind}"))
    for name, value in values.items():
        if value is not None:
            yield Quad(subject, _term(f"bh:{name}"), Literal(value))


def _term(short: str) -> NamedNode:
    prefix, name = short.split(":")
    return NamedNode(PREFIXES[prefix] + name)


def _own(kind: str, name: str) -> NamedNode:
    return NamedNode(f"{PREFIXES['bh']}{kind}:{quote(name).replace('%20', '+')}")
