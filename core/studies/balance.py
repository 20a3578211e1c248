"""Counterbalancing the orders of concepts, conditions and the collection's parts."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence

from beholder.core.studies.design import Design, Presentation


def williams(size: int) -> list[list[int]]:
    """Orders in which each item takes every place, and follows every other, equally often."""
    first = [(place + 1) // 2 if place % 2 else (size - place // 2) % size for place in range(size)]
    rows = [[(item + shift) % size for item in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def factors(design: Design) -> dict[str, list[list[int]]]:
    """The orders that each factor can take."""
    conditions = len(design.conditions) if design.presentation is Presentation.SEPARATE else 1
    sizes = {"concepts": len(design.concepts), "conditions": conditions, "parts": design.parts}
    return {name: williams(size) for name, size in sizes.items()}


def next_orders(design: Design, taken: Sequence[dict[str, list[int]]]) -> dict[str, list[int]]:
    """Each factor's least used order, in the least used combination, and else at random."""
    choices = factors(design)
    used = [tuple(tuple(orders[name]) for name in choices) for orders in taken]
    alone = Counter((factor, order) for orders in used for factor, order in enumerate(orders))
    together = Counter(used)
    combinations = itertools.product(*(map(tuple, orders) for orders in choices.values()))
    best = min(
        combinations,
        key=lambda each: (
            sum(alone[pair] for pair in enumerate(each)),
            together[each],
            random.random(),
        ),
    )
    return dict(zip(choices, map(list, best), strict=True))
