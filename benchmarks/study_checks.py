"""A study's download, worked out again from its raw files by other libraries."""

from pathlib import Path

import ir_measures
import krippendorff
import numpy as np
import pandas as pd
from scipy import stats

from beholder.core.studies.design import from_toml


def largest_differences(folder: Path) -> dict[str, float]:
    design = from_toml((folder / "design.toml").read_text(encoding="utf-8"))
    scores, marks, tests, summary, agreement = (
        pd.read_csv(folder / f"{name}.csv")
        for name in ("scores", "marks", "tests", "summary", "agreement")
    )
    scores, marks = scores[~scores["excluded"]], marks[~marks["excluded"]]
    qrels = list(ir_measures.read_trec_qrels(str(folder / "trec/qrels.txt")))
    columns = {ir_measures.P @ design.k: "precision", ir_measures.nDCG @ design.k: "ndcg"}
    found: dict[str, list[float]] = {"ir_measures": [], "scipy": [], "krippendorff": []}
    for number, condition in enumerate(design.conditions, 1):
        run = ir_measures.read_trec_run(str(folder / f"trec/condition{number}.run"))
        own = scores[scores["condition"] == condition.name].set_index("topic")
        for each in ir_measures.iter_calc(list(columns), qrels, run):
            found["ir_measures"].append(
                each.value - own.loc[int(each.query_id), columns[each.measure]]
            )

    for test in tests[tests["question"].str.startswith("better")].itertuples():
        means = scores.pivot_table(test.measure, "participant", "condition")
        gains = (means[test.condition] - means[design.conditions[0].name]).round(12)
        found["scipy"].append(test.p - (stats.wilcoxon(gains).pvalue if gains.any() else 1))
    for row in summary.itertuples():
        own = scores[(scores["condition"] == row.condition) & (scores["session"] == row.session)]
        means = own.groupby("participant")[row.measure].mean()
        if means.std() > 1e-9:
            low, high = np.clip(stats.ttest_1samp(means, 0).confidence_interval(), 0, 1)
            found["scipy"] += [row.low - low, row.high - high]

    for row in agreement.itertuples():
        own = marks[(marks["concept"] == row.concept) & (marks["purpose"] == "pool")]
        values = own.assign(value=own["mark"].map({"relevant": 1.0, "irrelevant": 0.0}))
        matrix = values.pivot_table("value", "participant", "image").to_numpy()
        found["krippendorff"].append(
            row.alpha - krippendorff.alpha(matrix, level_of_measurement="nominal")
        )
    return {name: float(np.abs(differences).max()) for name, differences in found.items()}
