"""Whose concept is it? Each person's profile, scored on every person's held-out marks."""

import numpy as np
import pandas as pd

from beholder.core.learning.personal import Examples
from beholder.core.learning.stage import Stage
from beholder.core.metrics.measures import average_precision
from beholder.core.metrics.paired import p_text, paired
from beholder.core.studies import raters
from beholder.core.workflows.search import fitting
from beholder.core.workflows.search.context import Search
from beholder.core.workflows.studies.lifecycle import Study


def matrix(study: Study, marks: pd.DataFrame) -> pd.DataFrame:
    """Rows `profile`, `scored_on` and `ap`, the mean over concepts.

    The same half of the images is held out for everyone, so no profile has seen any of them.
    """
    rows = []
    for concept, votes in raters.votes(marks).groupby("concept"):
        context = study.context(Search(study.design.collection, concept))
        ranker = fitting.fitted(context, Stage.PERSONAL, study.attributes[concept]).ranker
        text = ranker.tuned(study.strengths, study.scales).model
        models, tests = {}, {}
        for person, own in votes.groupby("participant"):
            relevant = dict(zip(own["image"], own["relevant"], strict=True))
            images, marked = context.marked(relevant, context.models)
            examples, held = (
                Examples.of(marked),
                np.array([int(i[-1], 16) % 2 for i in images], bool),
            )
            models[person] = text.given(examples.only(~held))
            if len(set(examples.relevant[held])) == 2:
                tests[person] = examples.only(held)
        rows += [
            (person, other, average_precision(model.log_odds_of(test.vectors), test.relevant))
            for person, model in models.items()
            for other, test in tests.items()
        ]
    table = pd.DataFrame(rows, columns=["profile", "scored_on", "ap"])
    return table.groupby(["profile", "scored_on"], as_index=False).mean()


def verdict(table: pd.DataFrame) -> str:
    is_own = table["profile"] == table["scored_on"]
    sides = [table[side].groupby("scored_on")["ap"].mean() for side in (~is_own, is_own)]
    both = pd.concat(sides, axis=1).dropna().to_numpy()
    if len(both) < 2:
        return "Too few participants have held-out marks of both kinds to tell."
    test = paired(*both.T)
    return (
        f"On a person's held-out marks, their own profile has an AP of {test.other:.3f} and other "
        f"people's have {test.baseline:.3f} (Wilcoxon {p_text(test.p)}, "
        f"{test.units} participants). "
        "A person's marks are on images that their own profile helped to choose."
    )
