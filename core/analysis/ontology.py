"""A hierarchy of classes in Turtle, and a collection's tags put under it."""

import graphlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from beholder.core import limits, names
from beholder.core.analysis import rules
from beholder.core.errors import BeholderError

FACES = Path(__file__).with_name("faces.ttl").read_text(encoding="utf-8")
LABELS = (
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
)
ALSO_CALLED = "http://www.w3.org/2004/02/skos/core#altLabel"
THING = "http://www.w3.org/2002/07/owl#Thing"
DEEPEST = 20


@dataclass(frozen=True, eq=False)
class Node:
    """A tag, which is always a leaf, or a class above tags."""

    name: str
    children: tuple["Node", ...] = ()
    iri: str | None = None
    is_region: bool = False

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset().union(*(each.tags for each in self.children)) or frozenset([self.name])


def walk(nodes: Iterable[Node], depth: int = 0) -> Iterator[tuple[int, Node]]:
    """Depth first. A node with two parents comes twice."""
    for node in nodes:
        yield depth, node
        yield from walk(node.children, depth + 1)


def spelling(name: str) -> str:
    """The same for Wearing_Hat, WearingHat and wearing hat."""
    return re.sub(r"[\s_'’-]", "", names.key(name))


def unused_name(name: str, taken: set[str]) -> str:
    """A name for a class that no tag or other class has. Its spelling joins the `taken` ones."""
    while spelling(name) in taken:
        name += " (class)"
    taken.add(spelling(name))
    return name


class Ontology:
    def __init__(self, turtle: str) -> None:
        self._children: dict[str, list[str]] = defaultdict(list)
        self._labels: dict[str, list[str]] = defaultdict(list)
        self._regions: set[str] = set()
        for subject, predicate, value in _statements(turtle):
            if isinstance(value, Literal) and predicate in (*LABELS, ALSO_CALLED):
                is_usual = predicate in LABELS and (value.language or "en").startswith("en")
                own = self._labels[subject]
                own.insert(0 if is_usual else len(own), value.value)
            elif isinstance(value, NamedNode) and predicate in rules.UNDER:
                if value.value not in (subject, THING):
                    self._children[value.value].append(subject)
                self._regions |= {value.value} if predicate == rules.COVERS else set()
        below = {child for children in self._children.values() for child in children}
        self._roots = [iri for iri in self._children if iri not in below]
        self._check()

    def over(self, every: Iterable[str]) -> list[Node]:
        """The topmost classes that have some of the tags under them."""
        tags = defaultdict(list)
        for tag in dict.fromkeys(every):
            tags[spelling(tag)].append(tag)
        taken, made = set(tags), dict[str, list[Node]]()

        for iri in self._upwards:
            called = self._labels.get(iri) or [re.split(r"[#/:]", iri)[-1].replace("_", " ")]
            made[iri] = [Node(t, (), iri) for name in called for t in tags.get(spelling(name), ())]
            if under := [node for child in self._children.get(iri, ()) for node in made[child]]:
                children = tuple({child.name: child for child in made[iri] + under}.values())
                made[iri] = [
                    Node(unused_name(called[0], taken), children, iri, iri in self._regions)
                ]
        return [node for iri in self._roots for node in made[iri]]

    @cached_property
    def _upwards(self) -> list[str]:
        """Each class after those under it."""
        try:
            return list(graphlib.TopologicalSorter(self._children).static_order())
        except graphlib.CycleError as error:
            raise BeholderError(f"The ontology puts {error.args[1][0]} under itself.") from None

    def _check(self) -> None:
        sizes, depths = dict[str, int](), dict[str, int]()
        for iri in self._upwards:
            children = self._children.get(iri, ())
            sizes[iri] = 1 + sum(sizes[child] for child in children)
            depths[iri] = 1 + max((depths[child] for child in children), default=0)
        if not sizes:
            raise BeholderError("The ontology has no rdfs:subClassOf, so no hierarchy.")
        if (
            sum(sizes[iri] for iri in self._roots) > limits.CLASSES
            or max(depths.values()) > DEEPEST
        ):
            raise BeholderError(
                f"An ontology's tree has at most {limits.CLASSES:,} classes in {DEEPEST} levels."
            )


def _statements(turtle: str) -> list[tuple[str, str, object]]:
    if len(turtle) > limits.ONTOLOGY_BYTES:
        raise BeholderError(f"An ontology has at most {limits.ONTOLOGY_BYTES // 10**6} MB.")
    try:
        return [
            (each.subject.value, each.predicate.value, each.object)
            for each in parse(turtle, RdfFormat.TURTLE, base_iri="urn:beholder:own/")
            if isinstance(each.subject, NamedNode)
        ]
    except SyntaxError as error:
        raise BeholderError(f"The ontology is not valid Turtle: {error.msg}") from None
