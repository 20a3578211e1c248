"""A rehearsal with 30 simulated participants, and 1,000 studies of two equally good conditions.

python -m benchmarks.study DATA

Each simulated participant answers as one real OASIS rater did: 6 or 7 for beauty is relevant.
"""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from beholder.core.files import written_whole
from beholder.core.judgment import Judgment
from beholder.core.studies import design, outcomes
from beholder.core.workflows.collections import indexing
from beholder.core.workflows.studies import lifecycle, ownership, participants
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.server.served import home
from benchmarks.datasets import folder
from benchmarks.simulated_participant import take_session
from benchmarks.study_checks import largest_differences

PEOPLE, SESSIONS, STUDIES = 30, 3, 1_000


def likes() -> pd.DataFrame:
    """Raters by files, for the raters who saw one and the same list of images."""
    table = pd.read_csv(folder("oasis") / "beauty_per_rater.csv").pivot_table(
        "beauty", "rater", "file"
    )
    listed = table.loc[:, table.iloc[0].notna()].dropna() >= 6
    return listed[listed.mean(axis=1).between(0.1, 0.6)].head(PEOPLE)


def rehearse(raters: pd.DataFrame, place: Path) -> None:
    (place / "images").mkdir()
    for file in raters.columns:
        shutil.copy(folder("oasis") / "images" / file, place / "images")
    indexing.add(home(), "oasis", place / "images", vector_files=[folder("oasis") / "clip.npz"])
    changes = {"concepts": ["a beautiful image"], "gap_hours": 0.0}
    study, _ = lifecycle.launch(home(), design.template("oasis").model_copy(update=changes))
    for _, liked in raters.iterrows():
        marks = liked.map({True: Judgment.RELEVANT, False: Judgment.IRRELEVANT})
        person = participants.consent(study, None)
        for _ in range(SESSIONS):
            person = take_session(study, person, marks.__getitem__)
    results = StudyResults(study)
    for name, content in results.files().items():
        with written_whole(place / "out" / name) as file:
            file.write(content)
    print(f"{len(raters)} participants, {len(raters.columns)} images")
    print(
        results.tests("precision").round(3).to_string(),
        ownership.verdict(results.ownership),
        sep="\n",
    )
    print("Largest differences:", largest_differences(place / "out"))
    print("Rankings that came out otherwise, of all:", results.not_reproduced())


def false_alarms(raters: pd.DataFrame) -> float:
    """Both conditions rank by the raters' mean with noise of their own, for each person anew."""
    random, liked, alarms = np.random.default_rng(0), raters.to_numpy(), 0
    rows = pd.MultiIndex.from_product(
        [range(len(liked)), range(1, SESSIONS + 1), ["A", "B"]],
        names=["participant", "session", "condition"],
    ).to_frame(index=False)
    for _ in range(STUDIES):
        noisy = liked.mean(axis=0) + random.normal(0, 0.3, (len(rows), liked.shape[1]))
        hits = np.take_along_axis(liked[rows["participant"]], noisy.argsort()[:, -10:], axis=1)
        table = outcomes.tests(
            rows.assign(precision=hits.mean(axis=1)), "precision", "AB", SESSIONS
        )
        alarms += (table["holm"] < outcomes.LEVEL).any()
    return alarms / STUDIES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BEHOLDER_HOME"] = str(Path(scratch, "home"))
        rehearse(likes(), Path(scratch))
    print(
        f"{false_alarms(likes()):.1%} of {STUDIES:,} studies found a difference that is not there"
    )
