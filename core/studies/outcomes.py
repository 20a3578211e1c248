"""Does steering help, and more so as people return? The participant is the sampled unit.

`scores` has a row a ranking: participant, session, condition, the measures, and the share judged.
"""

from collections.abc import Sequence

import pandas as pd

from beholder.core.metrics.paired import holm, interval, paired

MEASURES = {"precision": "P@k", "ndcg": "nDCG@k"}
SUMMARY = ["condition", "session", "participants", "mean", "low", "high", "judged"]
TESTS = ["question", "condition", "participants", "difference", "low", "high", "effect", "p"]
LEVEL = 0.05


def summary(scores: pd.DataFrame, measure: str, step: str = "session") -> pd.DataFrame:
    """The mean of participants' means, with its 95% interval, for each condition and `step`."""
    people = scores.groupby(["condition", step, "participant"], sort=False)[
        [measure, "judged"]
    ].mean()
    rows = [
        (
            *key,
            len(own),
            own[measure].mean(),
            *(interval(own[measure], 0) or (None, None)),
            own["judged"].mean(),
        )
        for key, own in people.groupby(["condition", step], sort=False)
    ]
    return pd.DataFrame(rows, columns=SUMMARY).rename(columns={"session": step})


def tests(
    scores: pd.DataFrame, measure: str, conditions: Sequence[str], sessions: int
) -> pd.DataFrame:
    """Each condition against the first: overall, and its last session's gain against its first.

    Holm's correction is over both questions, so the whole table keeps the 5% level.
    """
    rows = []
    if len(scores):
        means = scores.groupby(["participant", "session", "condition"])[measure].mean().unstack()
        overall = means.groupby("participant").mean()
        for condition in conditions[1:]:
            pairs = {
                "better than the first condition": (overall[conditions[0]], overall[condition])
            }
            gains = (
                (means[condition] - means[conditions[0]])
                .unstack()
                .reindex(columns=[1, sessions])
                .dropna()
            )
            if sessions > 1 and len(gains):
                pairs["gain grows from first to last session"] = (gains[1], gains[sessions])
            for question, pair in pairs.items():
                test = paired(*pair, reach=1 if "better" in question else 2)
                low, high = test.interval or (None, None)
                rows.append(
                    (
                        question,
                        condition,
                        test.units,
                        test.difference,
                        low,
                        high,
                        test.effect,
                        test.p,
                    )
                )
    table = pd.DataFrame(rows, columns=TESTS).sort_values(
        "question", kind="stable", ignore_index=True
    )
    table["holm"] = holm(table["p"].tolist())
    verdicts = [
        "no difference shown" if p >= LEVEL else "higher" if effect > 0 else "lower"
        for p, effect in zip(table["holm"], table["effect"], strict=True)
    ]
    return table.assign(verdict=verdicts)
