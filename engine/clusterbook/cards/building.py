"""The card of any result."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from clusterbook.analysis.result import Result
from clusterbook.cards.model import Card
from clusterbook.language import speaking


def build_card(result: Result) -> Card:
    """The card of analysis `x` is `x_card` in `cards/x.py`; only the one that is asked for is imported."""
    module = import_module(f"clusterbook.cards.{result.analysis}")
    build: Callable[[Any], Card] = getattr(module, f"{result.analysis}_card")
    with speaking(result.settings.lang):
        return build(result)
