"""What earlier formats saved, converted on load to what this release saves."""

from typing import Any

_FORMAT_1_SETTINGS = {
    "cutting": {"skip_markup": False, "line_rule": "by_length", "given_sentences": False},
    "cases": False,
    "mention_weight": 0.0,
}
"""The choices that format 1 did not save, because they were the only ones."""


def upgrade_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Of an encoder or a head. Our encoder may be saved by a component that has no manifest."""
    return _FORMAT_1_SETTINGS | settings if settings else settings
