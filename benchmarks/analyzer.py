"""The Analyzer on the real LFW results, and on planted errors.

python -m benchmarks.analyzer DATA
"""

from dataclasses import replace

import numpy as np

from beholder.core.analysis import discovery, questions
from beholder.core.analysis.analysis import Analysis, Selection
from beholder.core.analysis.ontology import FACES, Ontology
from beholder.core.analysis.rules import Thresholds
from beholder.core.attributes.vocabulary import Namer
from beholder.core.tables.results import Result, guess, layout
from beholder.core.tables.tags import YES
from beholder.core.vectors import Flags, Floats
from beholder.core.workflows.analysis import runs, tagging
from beholder.core.workflows.analysis.analyzer import Analyzer
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.search.context import Context, Search
from beholder.pages.server.served import home
from benchmarks.datasets import folder, show

USUAL, PLANTED, RANDOM_RUNS = 0.03, 0.3, 200


def real(name: str) -> Analyzer:
    table, roles = layout(folder("lfw") / "results" / name)
    return Analyzer(
        runs.from_table(collections.named(home(), "lfw"), name, table, roles or guess(table))
    )


def with_errors(analysis: Analysis, wrong: Flags) -> Analysis:
    results = [
        Result((f,), None, None, not w) for f, w in zip(analysis.tags.files, wrong, strict=True)
    ]
    return Analysis(results, replace(analysis.tags, classes={}), Ontology(FACES))


def first_alarm(analysis: Analysis) -> frozenset[str]:
    alarms = [each for each in analysis.groups(analysis.everything).values() if each.is_worse]
    return min(alarms, key=lambda g: (g.p, len(g.node.tags))).node.tags if alarms else frozenset()


def planted(analysis: Analysis, vectors: Floats, phrases: Floats) -> None:
    random, rows = np.random.default_rng(0), []
    for tag, verdicts in analysis.tags.flags.items():
        if 0.02 <= (has := verdicts == YES).mean() <= 0.4:
            wrong = random.random(len(has)) < np.where(has, PLANTED, USUAL)
            found = discovery.error_groups(vectors, ~wrong, phrases)
            lift = has[found[0].members].mean() / has.mean() if found else 0
            rows.append(
                (first_alarm(with_errors(analysis, wrong)) == {tag}, bool(found), lift >= 2)
            )
    show(
        f"{len(rows)} planted tags: named first; a group found; twice as rich in it",
        np.mean(rows, axis=0),
        ".2f",
    )
    alarms = [
        (
            bool(first_alarm(with_errors(analysis, wrong))),
            bool(discovery.error_groups(vectors, ~wrong, phrases)),
        )
        for wrong in random.random((RANDOM_RUNS, len(vectors))) < 0.08
    ]
    show(
        f"{RANDOM_RUNS} runs of random errors: alarms by tags; by embeddings",
        np.mean(alarms, axis=0),
    )


if __name__ == "__main__":
    place = folder("lfw")
    indexing.add(
        home(), "lfw", place / "images", (), None, place / "attributes.csv", [place / "clip.npz"]
    )
    names = ("identification.csv", "identification.txt", "verification.txt")
    opened = [*(real(f"dlib_{name}") for name in names), real("facenet_verification.txt")]
    for each in opened:
        print(each.run.name, each.analysis.overall, f"{len(each.run.unmatched)} left out", sep=", ")
    dlib = opened[0].analysis
    for answer in (
        questions.trouble(dlib.groups(dlib.everything), dlib.overall),
        *(questions.on_selection(dlib, s, Thresholds()) for s in opened[0].selections().values()),
        questions.associations(dlib, "George W Bush"),
        opened[2].against(opened[3].run, Selection(none=("Bald",))),
        questions.occlusion(dlib.groups(dlib.everything), dlib.overall),
        opened[0].discovery.answer,
    ):
        print(answer.sentence)
    context = Context(home(), Search("lfw", "errors"))
    rows = tagging.index_rows(context.collection, dlib.tags.files)
    planted(dlib, context.space.vectors[rows], Namer(context.space, context.embed()).directions)
