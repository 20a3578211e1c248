"""How participants marked: their care, and their agreement.

`marks` has a row an item: participant, concept, image, file, purpose, mark, expected, seconds.
"""

import krippendorff
import pandas as pd

from beholder.core.judgment import Judgment
from beholder.core.studies.screens import Purpose

HASTY_SECONDS = 0.4
CONSISTENT = 0.7
ENOUGH = 5
"""Fewer marks or repeats than this say nothing of a person."""


def care(marks: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for participant, own in marks.groupby("participant"):
        pool, repeats, checks = (own[own["purpose"] == purpose] for purpose in Purpose)
        twice = repeats.merge(pool, on=["concept", "image"])
        same = twice["mark_x"] == twice["mark_y"]
        failed, seconds = int((checks["mark"] != checks["expected"]).sum()), own["seconds"].mean()
        signs = {
            "hasty": len(own) >= ENOUGH and seconds < HASTY_SECONDS,
            "inconsistent": len(same) >= ENOUGH and same.mean() < CONSISTENT,
            "failed a check": failed > 0,
            "one answer to all": len(pool) >= 6 * ENOUGH and pool["mark"].nunique() == 1,
        }
        flags = ", ".join(sign for sign, shows in signs.items() if shows)
        rows.append((participant, len(pool), seconds, same.mean(), failed, flags))
    columns = ["participant", "marks", "seconds_a_mark", "consistency", "failed_checks", "flags"]
    return pd.DataFrame(rows, columns=columns)


def votes(marks: pd.DataFrame) -> pd.DataFrame:
    """The marks that count, with `relevant` as 1 or 0."""
    sure = marks[(marks["purpose"] == Purpose.POOL) & (marks["mark"] != Judgment.UNSURE)]
    return sure.assign(relevant=(sure["mark"] == Judgment.RELEVANT).astype(int))


def consensus(marks: pd.DataFrame) -> pd.DataFrame:
    """The majority's label for each image, the most disputed first."""
    counted = votes(marks).groupby(["concept", "image", "file"])["relevant"]
    table = counted.agg(relevant="sum", raters="count").reset_index()
    table["irrelevant"] = table.pop("raters") - table["relevant"]
    lead = (table["relevant"] - table["irrelevant"]).clip(-1, 1)
    table["label"] = lead.map({1: "relevant", 0: "tied", -1: "irrelevant"})
    table["dissent"] = table[["relevant", "irrelevant"]].min(axis=1)
    return table.sort_values("dissent", ascending=False, kind="stable", ignore_index=True)


def agreement(marks: pd.DataFrame) -> pd.DataFrame:
    """Krippendorff's alpha on the images that two or more marked; None if no marks differ."""
    rows = []
    for concept, images in consensus(marks).groupby("concept"):
        counts = images[["irrelevant", "relevant"]].to_numpy()
        shared = counts[counts.sum(axis=1) > 1]
        varies = shared.sum(axis=0).all()
        alpha = (
            krippendorff.alpha(value_counts=shared, level_of_measurement="nominal")
            if varies
            else None
        )
        rows.append((concept, len(shared), alpha))
    return pd.DataFrame(rows, columns=["concept", "images", "alpha"])
