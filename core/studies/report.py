"""A study's results as one HTML page and one LaTeX table."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd

from beholder.core.names import counted
from beholder.core.studies.design import Design

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


@dataclass(frozen=True, eq=False)
class Findings:
    design: Design
    analysed: int
    excluded: int
    withdrawn: int
    summaries: dict[str, pd.DataFrame]
    """By measure, as are `tests`."""
    tests: dict[str, pd.DataFrame]
    agreement: pd.DataFrame
    care: pd.DataFrame
    ownership: str


def latex(findings: Findings) -> str:
    """P@k by condition and session, and each condition's test against the first."""
    design, tests = findings.design, findings.tests["precision"].drop_duplicates("condition")
    means = findings.summaries["precision"].set_index(["condition", "session"])["mean"]
    against = {
        test.condition: [f"${test.difference:+.2f}$", f"{test.effect:.2f}", _p(test.holm)]
        for test in tests.itertuples()
    }
    sessions = range(1, design.sessions + 1)
    rows = [
        [
            "Condition",
            *(f"Session {n}" for n in sessions),
            r"$\Delta$",
            "$r$",
            r"$p_{\mathrm{Holm}}$",
        ]
    ]
    for name in (each.name for each in design.conditions):
        cells = [f"{means[name, n]:.2f}" if (name, n) in means else "--" for n in sessions]
        escaped = re.sub(r"[\\~^&%$#_{}]", lambda m: LATEX.get(m[0], "\\" + m[0]), name)
        escaped = " ".join(escaped.split())  # An empty line would end the table.
        rows.append([f"{{{escaped}}}", *cells, *against.get(name, ["--"] * 3)])
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    lines = [
        r"\begin{table}\centering",
        rf"\caption{{P@{design.k} over {findings.analysed} participants. "
        r"$\Delta$ is the mean difference "
        r"from the first row, with its rank-biserial $r$ and Wilcoxon $p$.}",
        rf"\begin{{tabular}}{{l{'r' * (design.sessions + 3)}}}\hline",
        head + r" \hline",
        *body,
        r"\hline\end{tabular}\end{table}",
    ]
    return "\n".join(lines) + "\n"


def html(findings: Findings) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    pages.filters["table"] = lambda table: table.fillna(float("nan")).to_html(
        index=False, na_rep="–", float_format="{:.3f}".format, border=0
    )
    return pages.get_template("report.html").render(
        vars(findings), latex=latex(findings), counted=counted
    )


def _p(p: float) -> str:
    return "$<0.001$" if p < 0.001 else f"{p:.3f}"
