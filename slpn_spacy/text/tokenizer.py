"""A tokenizer that frees names from the marks that are glued to them."""

from collections.abc import Callable
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..data.long_runs import limit_long_runs
from .markup import find_marks

TOKENIZER = {"@tokenizers": "slpn.Tokenizer.v1"}


class MarkupTokenizer(Tokenizer):
    """Each mark is one token. The language's own rules cut the text between marks."""

    def __call__(self, text: str) -> Doc:
        marks = list(find_marks(text))
        if not marks:
            return super().__call__(text)
        words: list[str] = []
        spaces: list[bool] = []
        at = 0
        for start, end, _ in [*marks, (len(text), len(text), "")]:
            if words and at < start and text[at] == " ":
                spaces[-1], at = True, at + 1
            for token in super().__call__(text[at:start]):
                words.append(token.text)
                spaces.append(bool(token.whitespace_))
            if start < end:
                words.append(text[start:end])
                spaces.append(False)
            at = end
        return Doc(self.vocab, words=words, spaces=spaces)

    def from_bytes(self, *arguments: Any, **keywords: Any) -> "MarkupTokenizer":
        super().from_bytes(*arguments, **keywords)
        limit_long_runs(self)
        return self


@registry.tokenizers("slpn.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Any]:
    return _for_language


def _for_language(nlp: Language) -> Any:
    make = registry.resolve({"make": nlp.default_config["nlp"]["tokenizer"]})["make"]
    return with_markup(make(nlp))


def with_markup(tokenizer: Any) -> Any:
    """One that does not cut by spaCy's rules, such as that for Chinese, stays as it is."""
    if type(tokenizer) is not Tokenizer:
        return tokenizer
    vocab, special_cases, *patterns = tokenizer.__reduce__()[1]
    ours = MarkupTokenizer(vocab, {}, *patterns)
    limit_long_runs(ours)
    ours.rules = special_cases
    return ours
