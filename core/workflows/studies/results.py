"""What a study found, and the one download that holds all of it."""

from dataclasses import asdict
from functools import cached_property

import pandas as pd

from beholder.core.progress import Report, silent
from beholder.core.studies import outcomes, raters, report
from beholder.core.tables.writing import csv_bytes
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.storage import exports
from beholder.core.workflows.studies import lifecycle, ownership, participants
from beholder.core.workflows.studies.lifecycle import Study
from beholder.core.workflows.studies.records import included, records


class StudyResults:
    def __init__(self, study: Study) -> None:
        self.study, self.design = lifecycle.current(study), study.design
        self.people = participants.every(study)
        self.records = records(study)
        self.scores, self.marks = included(self.records.scores), included(self.records.marks)

    def summary(self, measure: str, step: str = "session") -> pd.DataFrame:
        return outcomes.summary(self.scores, measure, step)

    def tests(self, measure: str) -> pd.DataFrame:
        names = [each.name for each in self.design.conditions]
        return outcomes.tests(self.scores, measure, names, self.design.sessions)

    @cached_property
    def progress(self) -> pd.DataFrame:
        """Everyone, with how far they are and how carefully they mark."""
        rows = [
            (p.pseudonym, p.standing.value, p.sessions_done, p.is_excluded) for p in self.people
        ]
        table = pd.DataFrame(rows, columns=["participant", "standing", "sessions_done", "excluded"])
        return (
            table.merge(raters.care(self.records.marks), how="left")
            .fillna({"marks": 0, "flags": ""})
            .astype({"marks": int})
        )

    @cached_property
    def exclusions(self) -> pd.DataFrame:
        rows = [
            (p.pseudonym, f"{at:%Y-%m-%d %H:%M}", *rest)
            for p in self.people
            for at, *rest in p.exclusions
        ]
        return pd.DataFrame(rows, columns=["participant", "time", "excluded", "reason"])

    @cached_property
    def ownership(self) -> pd.DataFrame:
        return ownership.matrix(self.study, self.marks)

    def not_reproduced(self, progress: Report = silent) -> tuple[int, int]:
        """Makes every ranking again. Gives how many came out otherwise, and of how many."""
        same = []
        for done, shown in enumerate(self.records.rounds):
            progress("Ranking again", done, len(self.records.rounds))
            for each in shown.rankings:
                same.append(rounds.reproduce(shown, each, self.study.context).images == each.images)
        return same.count(False), len(same)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of the export, by name."""
        frozen = [
            {"concept": c, **asdict(a)} for c, own in self.study.attributes.items() for a in own
        ]
        return {
            "participants": self.progress,
            "exclusions": self.exclusions,
            "attributes": pd.DataFrame(frozen),
            **{name: table for name, table in vars(self.records).items() if name != "rounds"},
            "summary": _by_measure({name: self.summary(name) for name in outcomes.MEASURES}),
            "tests": _by_measure({name: self.tests(name) for name in outcomes.MEASURES}),
            "agreement": raters.agreement(self.marks),
            "consensus": raters.consensus(self.marks),
            "ownership": self.ownership,
        }

    def files(self) -> dict[str, bytes]:
        findings = report.Findings(
            self.design,
            self.scores["participant"].nunique(),
            sum(each.is_excluded for each in self.people),
            self.study.withdrawn,
            {measure: self.summary(measure) for measure in outcomes.MEASURES},
            {measure: self.tests(measure) for measure in outcomes.MEASURES},
            raters.agreement(self.marks),
            self.progress,
            ownership.verdict(self.ownership),
        )
        trec = exports.trec(self.records.rounds, lambda place, _: f"condition{place + 1}")
        return {
            "report.html": report.html(findings).encode(),
            "table.tex": report.latex(findings).encode(),
            "design.toml": self.design.toml().encode(),
            **{f"{name}.csv": _csv(table) for name, table in self.tables().items()},
            **{f"trec/{name}": content for name, content in trec.items()},
        }


def _by_measure(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["measure"]).reset_index("measure")


def _csv(table: pd.DataFrame) -> bytes:
    return csv_bytes(
        list(table.columns), table.astype(object).where(table.notna(), None).to_numpy()
    )
