"""Where the input's fields go in an annotated row."""

from collections.abc import Collection

from ..data.annotated import FIELDS


def output_names(fields: Collection[str], text_field: str) -> dict[str, str]:
    """One that has the name of ours gets the prefix `input_`."""
    names = {}
    for field in fields:
        name, is_text = field, field == text_field == "text"
        while not is_text and (name in FIELDS or (name != field and name in fields)):
            name = f"input_{name}"
        names[field] = name
    return names
