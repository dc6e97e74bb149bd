"""The Jinja environment of every page. It escapes all that is not marked as markup."""

from typing import Any
from unicodedata import bidirectional

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_RIGHT_TO_LEFT = frozenset(["R", "AL", "RLE", "RLO", "RLI"])
_LOADER = PackageLoader("slpn_spacy.display")
_ENVIRONMENT = Environment(
    loader=_LOADER,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _source(name: str) -> Markup:
    """A script or a style sheet, as it is."""
    return Markup(_LOADER.get_source(_ENVIRONMENT, name)[0])


def fill(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(source=_source, **values)


def isolated(text: str) -> str:
    """Users' text for a sentence of ours, which it cannot reorder if it runs right to left."""
    is_plain = _RIGHT_TO_LEFT.isdisjoint(map(bidirectional, text))
    return text if is_plain else f"\u2068{text}\u2069"
