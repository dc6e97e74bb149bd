"""Records from tokens and tags, in IO, IOB1, BIO, BIOES or BILUO."""

import re
from collections.abc import Iterable, Sequence

from ..errors import SlpnError
from .records import Entity, Range, ReadOptions, Record, token_ranges

PREFIXED = re.compile(r"([BIESLU])[-_](.*)", re.IGNORECASE)
OUTSIDE = ("O", "o")
UNANNOTATED = "-"


def looks_like_tag(cell: str) -> bool:
    return cell in OUTSIDE or PREFIXED.fullmatch(cell) is not None


def uses_prefixes(tags: Iterable[str]) -> bool:
    """Whether a file's tags have prefixes, or are bare labels such as NAME and E-MAIL."""
    named = {tag for tag in tags if tag not in (*OUTSIDE, UNANNOTATED)}
    prefixes = [match[1].upper() for match in map(PREFIXED.fullmatch, named) if match]
    return len(prefixes) == len(named) or not {"B", "I"}.isdisjoint(prefixes)


class TagParser:
    """Reads the sentences of one file, whose distinct tags are `tags`."""

    def __init__(self, tags: Iterable[str], options: ReadOptions) -> None:
        distinct = set(tags)
        self._options = options
        self._numbered = all(tag.lstrip("-").isdecimal() for tag in distinct)
        self._prefixed = uses_prefixes(options.tag_names if self._numbered else distinct)
        self._parsed: dict[str, tuple[str, str]] = {}

    def record(
        self,
        tokens: Sequence[str],
        tags: Sequence[str],
        source: str,
        lines: Sequence[int] = (),
        text: str | None = None,
    ) -> Record:
        """`lines` gives each token's line in `source`. The text defaults to spaced tokens."""
        origin = f"{source}, line {lines[0]}" if lines else source
        if len(tokens) != len(tags):
            raise SlpnError(f"{origin}: {len(tokens)} tokens but {len(tags)} tags.")
        ranges = None if text is None else token_ranges(text, tokens)
        if text is None or ranges is None:
            text, ranges = " ".join(tokens), _spaced_ranges(tokens)
        entities: list[Entity] = []
        unannotated = []
        open_label = None
        for index, (tag, (start, end)) in enumerate(zip(tags, ranges, strict=True)):
            if tag not in self._parsed:
                where = f"{source}, line {lines[index]}" if lines else source
                self._parsed[tag] = self._parse(tag, where)
            role, label = self._parsed[tag]
            if role == UNANNOTATED:
                unannotated.append((start, end))
            elif role in "IEL" and label == open_label:
                entities[-1] = Entity(entities[-1].start, end, label)
            elif label:
                entities.append(Entity(start, end, label))
            open_label = label if role in "BI" else None
        if unannotated:
            self._options.notes["tokens tagged '-' count as unannotated"] += len(unannotated)
        return Record(text, entities, origin, tokens, unannotated)

    def _parse(self, tag: str, where: str) -> tuple[str, str]:
        if self._numbered:
            tag = self._name(int(tag), where)
        if tag in OUTSIDE or tag == UNANNOTATED:
            return tag.upper(), ""
        if not self._prefixed and any(map(str.isalpha, tag)):
            return "I", tag
        match = PREFIXED.fullmatch(tag)
        if match is None or not match[2].strip():
            raise SlpnError(
                f"{where}: malformed tag {tag!r}. A tag here is the letter O, or a prefix and a "
                "label, such as B-PER or I-PER."
            )
        return match[1].upper(), match[2].strip()

    def _name(self, number: int, where: str) -> str:
        names = self._options.tag_names
        if not names:
            raise SlpnError(
                f"{where}: the tags are numbers. Give their names in order with --tag-names, "
                "such as --tag-names O,B-PER,I-PER."
            )
        if not 0 <= number < len(names):
            raise SlpnError(f"{where}: tag {number}, but --tag-names has only {len(names)} names.")
        return names[number]


def _spaced_ranges(tokens: Sequence[str]) -> list[Range]:
    ranges, start = [], 0
    for token in tokens:
        ranges.append((start, start + len(token)))
        start += len(token) + 1
    return ranges
