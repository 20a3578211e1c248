"""The questions that tags can answer, each in a sentence with its evidence."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from beholder.core.analysis import rules
from beholder.core.analysis.accuracy import LEVEL, Split, Tally, difference_interval, mcnemar, worse
from beholder.core.analysis.analysis import ESTIMATE, Analysis, Group, Selection
from beholder.core.analysis.ontology import FACES, Node, Ontology, spelling, walk
from beholder.core.errors import BeholderError
from beholder.core.metrics.paired import holm, p_text
from beholder.core.names import counted
from beholder.core.tables.facts import class_name
from beholder.core.tables.results import Result
from beholder.core.tables.tags import NO, UNKNOWN, YES, class_tag
from beholder.core.vectors import Floats

LISTED = 10
DEMOGRAPHICS = (("sex", "gender"), ("age", "agegroup"), ("ethnicity", "race"))
LEANS = 0.1
"""How far from a half a tag's AUC must be. Over many images, any smaller tilt is significant."""


@dataclass(frozen=True)
class Answer:
    sentence: str
    evidence: list[dict[str, object]] = field(default_factory=list)


def against_rest(split: Split) -> str:
    return f"{split.group.error_rate:.1%} errors against {split.rest.error_rate:.1%} in the rest"


def trouble(groups: Mapping[str, Group], overall: Tally) -> Answer:
    """Which kinds of image does the model have most trouble with?"""
    tested = [each for each in groups.values() if each.p is not None]
    tags = [each for each in tested if not each.node.children]
    if not overall.errors or not tags:
        why = f"No tag has {rules.SMALL} results to judge by."
        return Answer(why if overall.errors else "There are no errors.")
    by_rate = sorted(tags, key=lambda each: -each.tally.error_rate)
    by_share = sorted(tags, key=lambda each: (-each.tally.errors, each.tally.total))
    alarms = sorted(
        (each for each in tested if each.is_worse), key=lambda g: (g.p, bool(g.node.children))
    )
    first = (
        f"It has most trouble with {alarms[0].node.name}: {against_rest(alarms[0].split)} "
        f"({p_text(alarms[0].p or 0)})."
        if alarms
        else f"None of {counted(len(tested), 'group')} is worse than the rest by more than chance."
    )
    rate, share = by_rate[0], by_share[0]
    return Answer(
        f"{first} The highest error rate is on {rate.node.name} ({rate.tally.errors:,} of "
        f"{rate.tally.total:,}). The largest share of errors is on {share.node.name} "
        f"({share.tally.errors / overall.errors:.0%} of them, in "
        f"{share.tally.total / overall.total:.0%} of the results).",
        _rows(dict.fromkeys([*alarms[:LISTED], *by_rate[:LISTED], *by_share[:3]]), overall),
    )


def on_selection(analysis: Analysis, selection: Selection, limits: rules.Thresholds) -> Answer:
    """How would it do on such images?"""
    chosen = analysis.selected(selection)
    split, unknown = Split.of(analysis.correct, chosen), int((chosen == UNKNOWN).sum())
    rating = limits.rating(split.group.correct, split.group.total)
    parts = [
        f"On {selection}: {split.group}, which is {rating.replace('small', 'small to judge')}."
    ]
    if split.rest.total:
        parts.append(f"The rest have {split.rest.accuracy:.1%}.")
    if unknown:
        parts.append(f"Left out for unknown tags: {unknown:,}.")
    return Answer(" ".join(parts))


def predicted_labels(analysis: Analysis) -> list[str]:
    """The commonest first."""
    counts = Counter(class_name(each.prediction) for each in analysis.results if each.prediction)
    return [label for label, _ in counts.most_common()]


def associations(analysis: Analysis, label: str) -> Answer:
    """Which tags does it associate most with one predicted label?"""
    keys = {p: rules.label_key(p) for p in {each.prediction or "" for each in analysis.results}}
    key = rules.label_key(label)
    is_other = np.array([keys[each.prediction or ""] != key for each in analysis.results])
    if is_other.all():
        raise BeholderError(f"No result has the prediction {label}.")
    itself = {spelling(class_tag(column, label)) for column in analysis.tags.classes}
    shares = {}
    for name, node in analysis.nodes.items():
        if not node.children and spelling(name) not in itself:
            has = analysis.members(node)
            # An "error" is a result that has the tag, so "worse" means that it is more common.
            sides = (Tally.of(has == NO, (has != UNKNOWN) & s) for s in (~is_other, is_other))
            if (split := Split(*sides)).group.total and split.rest.total:
                shares[name] = split
    p = dict(zip(shares, worse(list(shares.values())), strict=True))
    ranked = sorted(shares, key=lambda n: shares[n].rest.error_rate - shares[n].group.error_rate)
    clear = [
        f"{name} ({shares[name].group.error_rate:.0%} against {shares[name].rest.error_rate:.0%})"
        for name in ranked
        if p[name] < LEVEL
    ]
    return Answer(
        f"What it calls {label} has these tags more often than the rest: {', '.join(clear[:3])}."
        if clear
        else f"No tag goes with the prediction {label} by more than chance.",
        [
            {
                "tag": name,
                "share with this prediction": shares[name].group.error_rate,
                "share with others": shares[name].rest.error_rate,
                "corrected p": p[name],
            }
            for name in ranked[:LISTED]
        ],
    )


def better(
    analysis: Analysis, other: Sequence[Result], titles: tuple[str, str], selection: Selection
) -> Answer:
    """Which of two models is better on a group? Only results that both have are compared."""
    theirs = {frozenset(each.files): each for each in other}
    if disputed := _disputed(analysis.results, theirs):
        return Answer(
            f"The runs cannot be compared: they have different true labels for "
            f"{counted(len(disputed), 'result')}.",
            [
                {"image": " and ".join(a.files), "this run": a.label, "the other run": b.label}
                for a, b in disputed[:LISTED]
            ],
        )
    chosen = zip(analysis.results, analysis.selected(selection) == YES, strict=True)
    own = [each for each, is_chosen in chosen if is_chosen]
    pairs = Counter((r.correct, t.correct) for r in own if (t := theirs.get(frozenset(r.files))))
    if not (total := pairs.total()):
        return Answer(f"The two runs share no result on {selection}.")
    only = (pairs[True, False], pairs[False, True])
    right, p = [pairs[True, True] + count for count in only], mcnemar(*only)
    verdict = (
        f"{titles[only[1] > only[0]]} is better by more than chance"
        if p < LEVEL
        else "The difference could be chance"
    )
    span = "{:+.1%} to {:+.1%}".format(*difference_interval(*only, total))
    apart = (
        f" Left out, as only {titles[0]} has them: {len(own) - total:,}."
        if len(own) > total
        else ""
    )
    return Answer(
        f"On {selection}, {titles[0]} has {right[0]:,} of {total:,} right and {titles[1]} has "
        f"{right[1]:,}. {verdict} (95% interval {span}, McNemar's {p_text(p)}).{apart}",
        [
            {"run": title, "results": total, "right": count, "right in this run alone": alone}
            for title, count, alone in zip(titles, right, only, strict=True)
        ],
    )


def _disputed(
    results: Sequence[Result], others: Mapping[frozenset[str], Result]
) -> list[tuple[Result, Result]]:
    """The results to which two runs give different true labels."""
    shared = ((own, others.get(frozenset(own.files))) for own in results)
    return [
        (own, other)
        for own, other in shared
        if other and own.label and other.label and not rules.is_correct(own.label, other.label)
    ]


def occlusion(groups: Mapping[str, Group], overall: Tally) -> Answer:
    """Which occluded face region hurts most?"""
    regions = sorted(
        (each for each in groups.values() if each.node.is_region),
        key=lambda g: (g.p is None, not g.is_worse, g.split.rest.error_rate - g.tally.error_rate),
    )
    if not regions or regions[0].p is None:
        return Answer(f"No region is covered in {rules.SMALL} results.", _rows(regions, overall))
    worst = regions[0]
    first = "What hurts most is" if worst.is_worse else "No region hurts beyond chance. Nearest is"
    return Answer(
        f"{first} {worst.node.name}: {against_rest(worst.split)} ({p_text(worst.p or 0)}).",
        _rows(regions, overall),
    )


def leaning(analysis: Analysis, scores: Floats) -> Answer:
    """Does a profile lean on sex, age or ethnicity? `scores` are those of the tags' files."""
    kinds, tests = _demographic_tags(analysis), {}
    estimates = [tag for tag in analysis.tags.flags if tag.endswith(ESTIMATE)]
    for tag in sorted(set(estimates).union(*kinds.values())):
        verdicts = analysis.of_files(Node(tag))[:-1]
        has, lacks = (scores[(verdicts == side) & np.isfinite(scores)] for side in (YES, NO))
        if min(len(has), len(lacks)) >= rules.SMALL:
            test = stats.mannwhitneyu(has, lacks)
            tests[tag] = (len(has), float(test.statistic / len(has) / len(lacks)), test.pvalue)
    p = dict(zip(tests, holm([test[2] for test in tests.values()]), strict=True))
    ranked = sorted(tests, key=lambda tag: -abs(tests[tag][1] - 0.5))
    leans = [
        f"{'towards' if auc > 0.5 else 'away from'} {tag} (AUC {auc:.2f})"
        for tag in ranked
        if abs((auc := tests[tag][1]) - 0.5) >= LEANS and p[tag] < LEVEL
    ]
    untested = [kind for kind, tags in kinds.items() if tags.isdisjoint(tests)]
    parts = [
        leans and f"Over the whole collection, it leans {', '.join(leans[:4])}.",
        tests and not leans and f"It leans on none of {counted(len(tests), 'tag')} tested.",
        untested and f"Too few images have tags for {' or '.join(untested)} to tell.",
    ]
    return Answer(
        " ".join(str(part) for part in parts if part),
        [
            {"tag": t, "images": tests[t][0], "AUC": tests[t][1], "corrected p": p[t]}
            for t in ranked
        ],
    )


def _demographic_tags(analysis: Analysis) -> dict[str, set[str]]:
    """The tags of each kind: by the built-in ontology, by the user's, and by a column's heading."""
    tags = analysis.tags
    built_in = (node for _, node in walk(Ontology(FACES).over(tags.counts)))
    groups = [(node.name, node.tags) for node in (*built_in, *analysis.nodes.values())]
    groups += [(c, frozenset(class_tag(c, v) for v in own)) for c, own in tags.classes.items()]
    return {
        words[0]: {tag for name, own in groups if spelling(name) in words for tag in own}
        for words in DEMOGRAPHICS
    }


def _rows(groups: Iterable[Group], overall: Tally) -> list[dict[str, object]]:
    return [
        {
            "group": each.node.name,
            "results": each.tally.total,
            "errors": each.tally.errors,
            "error rate": each.tally.error_rate,
            "rate in the rest": each.split.rest.error_rate,
            "share of errors": each.tally.errors / max(overall.errors, 1),
            "corrected p": each.p,
        }
        for each in groups
    ]
