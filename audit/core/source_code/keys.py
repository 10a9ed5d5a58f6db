"""Scoring keys that a release writes in its code."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.scale import plain_words
from audit.core.report_data.findings import Location
from audit.core.source_code.item_lists import Label

# The share of a questionnaire that a key must cover to be its key. Some items are fillers.
LEAST_COVERED = 0.8
_CODE = re.compile(r"(\D*?)[\W_]*(\d{1,3})")


@dataclass
class CodeKey:
    """An item is a number, counted from 1 however the code counts, or a name such as `Q6` or `Alert`."""

    # The variable that holds it, such as `scoring_key`.
    name: str
    # First the place of the traits, then those of the reversed items.
    locations: list[Location]
    # Big Five traits go by their letter. Empty where the code lists only the reversed items.
    traits: dict[str, list[Label]]
    reversed: list[Label]
    # False where the code gives the traits and nothing that we read says which items are reversed.
    states_directions: bool
    counts_from_zero: bool = False
    # Item wording, where the code holds it.
    texts: dict[Label, str] = field(default_factory=dict)
    # The syntax behind `locations`.
    nodes: list[ast.AST] = field(default_factory=list, repr=False, compare=False)

    @property
    def path(self) -> str:
        return self.locations[0].path

    @property
    def line(self) -> int | None:
        return self.locations[0].line

    @property
    def items(self) -> list[Label]:
        return list(dict.fromkeys(item for items in self.traits.values() for item in items))

    def instrument(
        self, n_items: int, low: int = 1, high: int = 5, item_names: Sequence[str] = ()
    ) -> Instrument | None:
        """This key for `n_items` items, called `item_names` in order. None if it does not fit them."""
        numbers = item_numbers([*self.items, *self.reversed], item_names)
        if not numbers or max(numbers.values()) > n_items or low >= high:
            return None
        if len({numbers[item] for item in self.items}) < LEAST_COVERED * n_items:
            return None
        texts = {numbers[item]: text for item, text in self.texts.items()}
        return Instrument(
            name=f"{self.path.rpartition('/')[2].partition('.')[0]}-{n_items}",
            n_items=n_items,
            low=low,
            high=high,
            traits={trait: sorted(numbers[item] for item in items) for trait, items in self.traits.items()},
            reversed=sorted({numbers[item] for item in self.reversed}),
            texts=[texts[number] for number in sorted(texts)] if len(texts) == n_items else [],
            source=self.path,
        )


def item_numbers(labels: Sequence[Label], item_names: Sequence[str] = ()) -> dict[Label, int] | None:
    """The place of each item in a questionnaire whose items have these names, if all can be placed."""
    places = {plain_words(name): place for place, name in enumerate(item_names, 1)}
    if all(isinstance(label, str) and plain_words(label) in places for label in labels):
        return {label: places[plain_words(str(label))] for label in labels}
    numbers = _numbers_in(labels)
    if numbers is None:
        return None
    # Columns may be called Q1, Q10, Q11 and so on, in that order.
    own = _numbers_in(item_names)
    if own and sorted(own) == list(range(1, len(own) + 1)) and max(numbers, default=0) <= len(own):
        numbers = [own.index(number) + 1 for number in numbers]
    return dict(zip(labels, numbers, strict=True))


def _numbers_in(labels: Sequence[Label]) -> list[int] | None:
    """From 1, if the labels are numbers or codes with one prefix. `E1` and `A1` are not both item 1."""
    codes = [_CODE.fullmatch(str(label)) for label in labels]
    if not all(codes) or len({code[1].lower() for code in codes if code} - {""}) > 1:
        return None
    numbers = [int(code[2]) for code in codes if code]
    return [number + 1 for number in numbers] if 0 in numbers else numbers
