"""Records from tokens and their tags, in any common scheme."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..errors import SlpnError
from .records import Entity, ReadOptions, Record, token_ranges
from .spacing import spaced

PREFIXED = re.compile(r"(?P<role>[BIESLUMW])[-_:](?P<label>.*)", re.IGNORECASE)
_SUFFIXED = re.compile(r"(?P<label>.+)[-_](?P<role>[BIESLUM])")
_BARE = re.compile(r"(?P<role>[BIESLUMbi])(?P<label>)")
_UNPREFIXED = re.compile(r"(?P<role>)(?P<label>.*)")
_ROLES = {"": "I", "M": "I", "L": "E", "U": "S", "W": "S"}
_SEVERAL_TAGS = re.compile(r"[,;|]|(?:^|[\s+/#])[BI]-[A-Z]{2}|[\s+/#][BI]-\w|\sO$")
_BARE_LABEL = "ENTITY"
_OTHER_NAMES_FOR_OUTSIDE = ("0", "_", "*", "other", "others", "none", "out", "outside")
OUTSIDE = ("O", "o")
UNANNOTATED = "-"


@lru_cache(maxsize=4096)
def looks_like_tag(cell: str) -> bool:
    return cell in OUTSIDE or any(p.fullmatch(cell) for p in (PREFIXED, _SUFFIXED, _BARE))


def _scheme(tags: Iterable[str]) -> re.Pattern[str]:
    """How the tags name a role and a label. E-MAIL beside NAME is a label with no role."""
    named = set(tags)
    schemes = (_BARE, PREFIXED, _SUFFIXED)
    roles = {s: [m["role"].upper() for m in map(s.fullmatch, named) if m] for s in schemes}
    whole = [s for s in schemes if len(roles[s]) == len(named) and {*roles[s]} & {*"BISU"}]
    partly = [s for s in schemes[1:] if {*roles[s]} & {*"BI"}]
    return (*whole, *partly, _UNPREFIXED)[0]


class TagParser:
    """Reads the sentences of one file, whose tags are `tags`. `names` are for numbered tags.

    Tags with no prefix are doubted, unless they are `trusted` or --tag-column names them.
    """

    def __init__(
        self,
        tags: Iterable[str],
        options: ReadOptions,
        names: Sequence[str] = (),
        *,
        trusted: bool = False,
    ) -> None:
        self._counts = Counter(tags)
        self._options, self._names = options, options.tag_names or names
        marked = self._counts.keys() - {UNANNOTATED, "_", ""}
        self._numbered = all(tag.lstrip("-").isdecimal() for tag in marked)
        self._trusted = trusted or self._numbered or options.tag_column is not None
        if self._numbered:
            self._counts = Counter(self._names)
        self._outside = set(OUTSIDE)
        commonest = max(self._counts, key=self._counts.__getitem__, default="")
        if self._outside.isdisjoint(self._counts):
            self._outside |= {t for t in self._counts if t == "_"} if marked else set()
            if marked and commonest.lower() in _OTHER_NAMES_FOR_OUTSIDE:
                self._outside.add(commonest)
                options.notes[f"files have no tag O, so {commonest!r} stands for it"] += 1
        self._labels = self._counts.keys() - {*self._outside, UNANNOTATED, "_", ""}
        self._scheme = _scheme(self._labels)
        if self._scheme is _SUFFIXED and self._outside.isdisjoint(self._counts):
            self._outside.add(UNANNOTATED)  # As in Korean corpora: PER_B, PER_I and -.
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
        words = [word for word in map(str.strip, tokens) if word]
        ranges = None if text is None else token_ranges(text, words)
        if text is None or ranges is None:
            text, ranges = spaced(tokens)
            ranges = [(start, end) for start, end in ranges if start < end]
        if len(words) < len(tokens):
            self._options.notes["blank tokens were dropped"] += len(tokens) - len(words)
        places = iter(ranges)
        entities: list[Entity] = []
        unannotated = []
        open_label = None
        for index, tag in enumerate(tags):
            role, label = self._parsed.get(tag) or self.parse(
                tag, f"{source}, line {lines[index]}" if lines else source
            )
            if len(words) < len(tokens) and not tokens[index].strip():
                open_label = open_label if role == "I" else None
                continue
            start, end = next(places)
            if role == UNANNOTATED:
                unannotated.append((start, end))
            elif label == open_label and role in "IE":
                entities[-1] = Entity(entities[-1].start, end, label)
            elif label:
                entities.append(Entity(start, end, label))
            open_label = label if role in "BI" else None
        if unannotated:
            self._options.notes["tokens tagged '-' or '_' count as unannotated"] += len(unannotated)
        return Record(text, entities, origin, words, unannotated)

    def parse(self, tag: str, where: str) -> tuple[str, str]:
        """The role, one of B, I, E, S, O and -, and the label."""
        if tag not in self._parsed:
            self._parsed[tag] = self._parse(self._name(tag, where), where)
        return self._parsed[tag]

    def _parse(self, tag: str, where: str) -> tuple[str, str]:
        if tag in self._outside:
            return "O", ""
        if tag in (UNANNOTATED, "_"):
            return UNANNOTATED, ""
        match = self._scheme.fullmatch(tag)
        label = _BARE_LABEL if self._scheme is _BARE else match["label"].strip() if match else ""
        if match is None or not any(map(str.isalpha, label)) or not is_one_label(label):
            raise SlpnError(
                f"{where}: malformed tag {tag!r:.80}. A tag is the letter O, or one prefix and one "
                "label, such as B-PER or I-PER."
            )
        if self._scheme is _UNPREFIXED and not self._trusted:
            self._check_unprefixed(tag, where)
        role = match["role"].upper()
        return _ROLES.get(role, role), label

    def _check_unprefixed(self, tag: str, where: str) -> None:
        """With no prefixes, any column or stray word would pass for labels."""
        if self._outside.isdisjoint(self._counts) and len(self._labels) > 1:
            raise SlpnError(
                f"{where}: no word is tagged O, so {tag!r:.60} and the rest may not be entity "
                "tags. Write O for the words outside entities, or confirm with --tag-column."
            )
        others = self._labels - {tag}
        if self._counts[tag] == 1 and not tag.isupper() and others and "".join(others).isupper():
            raise SlpnError(
                f"{where}: {tag!r:.60} is unlike the other tags, and occurs once. Give the row its "
                "tag, or confirm with --tag-column."
            )

    def _name(self, tag: str, where: str) -> str:
        if not self._numbered or tag in (UNANNOTATED, "_"):
            return tag
        if not self._names:
            raise SlpnError(
                f"{where}: the tags are numbers. Give their names in order with --tag-names, "
                "such as --tag-names O,B-PER,I-PER."
            )
        if tag in ("-100", "-1"):  # Hugging Face's marks for a token with no label.
            return UNANNOTATED
        if not tag.isdecimal() or len(tag) > 9 or int(tag) >= len(self._names):
            raise SlpnError(f"{where}: tag {tag}, but --tag-names has {len(self._names)} names.")
        return self._names[int(tag)]


def is_one_label(label: str) -> bool:
    """False for tags that were joined, as in LOC,B-ORG."""
    return not _SEVERAL_TAGS.search(label)
