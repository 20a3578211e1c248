"""From a table's rows to results, with true labels from the collection where the rows have none."""

from collections.abc import Sequence

from beholder.core.analysis import rules
from beholder.core.analysis.ontology import spelling
from beholder.core.errors import BeholderError
from beholder.core.tables.reading import number
from beholder.core.tables.results import Result, Row, Unmatched
from beholder.core.tables.tags import Tags


def scored(
    rows: Sequence[Row], tags: Tags, truth: str | None = None
) -> tuple[list[Result], list[Unmatched]]:
    """`truth` names a tag or a column of the collection's. A blank prediction is an error."""
    has_labels = any(row.label or row.correct is not None for row in rows)
    known = tags.values(_source(rows, tags, truth)) if truth or not has_labels else None
    results, unmatched, compared = [], [], []
    for row in rows:
        label, correct = (row.label, row.correct) if known is None else (_label(row, known), None)
        if correct is None and label and row.prediction is not None:
            correct = rules.is_correct(label, row.prediction)
            compared.append((label, row.prediction))
        if correct is None:
            unmatched.append(Unmatched(row.line, f"{row.files[0]} has no true label."))
        else:
            results.append(Result(row.files, label, row.prediction, correct))
    _require_one_vocabulary(compared)
    return results, unmatched


def _label(row: Row, known: dict[str, str]) -> str | None:
    first, *other = (known.get(file) for file in row.files)
    if other and first:
        return other[0] and ("yes" if first == other[0] else "no")
    return first


def _source(rows: Sequence[Row], tags: Tags, truth: str | None) -> str:
    if truth:
        for name in (*tags.classes, *tags.counts):
            if spelling(name) == spelling(truth):
                return name
        raise BeholderError(f"The collection has no tag or column named {truth}.")
    predicted = {rules.label_key(row.prediction) for row in rows if row.prediction}
    shared = {
        column: len(predicted.intersection(map(rules.label_key, values)))
        for column, values in tags.classes.items()
    }
    if any(shared.values()):
        return max(shared, key=shared.__getitem__)
    if "folder" in shared and len(rows[0].files) == 2:
        return "folder"
    raise BeholderError(
        "The table has no true labels, and its predictions are none of the collection's classes. "
        "Add a column `label`, or name the tag that is the truth."
    )


def _require_one_vocabulary(compared: Sequence[tuple[str, str]]) -> None:
    """Refuses scores, or class numbers set against names: they would count as errors."""
    labels = {rules.label_key(label) for label in {label for label, _ in compared}}
    predictions = {p: rules.label_key(p) for p in {prediction for _, prediction in compared} if p}
    strangers = sorted(p for p, key in predictions.items() if key not in labels)
    numbers = {p: value for p in strangers if (value := number(p.removesuffix("%"))) is not None}
    if any(value % 1 for value in numbers.values()) or (len(labels) <= 2 < len(numbers)):
        raise BeholderError(
            f'Predictions such as "{max(numbers)}" are scores, not labels. Choose a threshold, and '
            "give each prediction in the same words as the true labels."
        )
    if len(labels) > 1 and 0 < len(strangers) == len(predictions):
        raise BeholderError(
            f'No prediction, such as "{strangers[0]}", is one of the true labels. '
            "Give both in the same words."
        )
