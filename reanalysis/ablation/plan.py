"""What a run will cost and what it can find, said before anything is spent."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from reanalysis.ablation.estimate import Cost, Estimate
from reanalysis.ablation.prices import FREE, Price, dollars

# Past either of these, a user at a terminal is asked first.
LARGE_CALLS = 5000
LARGE_DOLLARS = 1.0


@dataclass(frozen=True, repr=False)
class Plan:
    """By model. A dry run with no model has the one name ""."""

    estimates: Mapping[str, Estimate]
    prices: Mapping[str, Price | None]
    # The mean output tokens of a call, where the folder holds some.
    measured_output: Mapping[str, float]
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """Over all models."""
        tables = pd.concat([estimate.table for estimate in self.estimates.values()])
        return tables.groupby("part", sort=False, as_index=False).sum()

    @property
    def parts(self) -> dict[str, Cost]:
        """Each part's cost for one model, with a sample prompt."""
        return {name: cost for each in self.estimates.values() for name, cost in each.parts.items()}

    @property
    def calls(self) -> int:
        return sum(estimate.calls for estimate in self.estimates.values())

    @property
    def is_large(self) -> bool:
        likely = sum(self._likely(model, price) for model, price in self.prices.items() if price)
        return self.calls > LARGE_CALLS or likely > LARGE_DOLLARS

    def __repr__(self) -> str:
        lines = [
            " ".join(filter(None, [model and f"{model}:", repr(estimate), self._money(model)]))
            if estimate.calls
            else f"{model}: no call is left to make."
            for model, estimate in self.estimates.items()
        ]
        return "\n".join([*lines, *self.notes])

    def _likely(self, model: str, price: Price) -> float:
        total, measured = self.estimates[model].total, self.measured_output.get(model)
        return price.of(total.input_tokens, total.calls * measured if measured else total.output_tokens)

    def _money(self, model: str) -> str:
        price, total = self.prices.get(model), self.estimates[model].total
        if not model or price == FREE:
            return ""
        if not price:
            return "The price list does not know this model; --price IN,OUT gives its cost."
        measured = self.measured_output.get(model)
        basis = f" with {measured:,.0f} output tokens a call, as so far" if measured else ""
        return (
            f"That is about {dollars(self._likely(model, price))}{basis}, and at most "
            f"{dollars(price.of(total.most_input_tokens, total.most_output_tokens))}, at {price.source} of "
            f"${price.input:g} in and ${price.output:g} out for a million tokens."
        )
