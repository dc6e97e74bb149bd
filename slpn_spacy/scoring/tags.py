"""The order of the BIOES tags in every array that has one column per tag."""

from dataclasses import dataclass

from ..arrays import Floats, Ints

OUTSIDE = 0
MISSING = -1
"""The gold tag of a word that nobody annotated."""

BEGIN, INSIDE, END, SINGLE = range(4)


@dataclass(frozen=True)
class TagSet:
    """Column 0 is O. Blocks of B, I, E and S tags follow, with one column per label."""

    n_labels: int

    @classmethod
    def of(cls, scores: Floats) -> "TagSet":
        return cls.of_size(scores.shape[-1])

    @classmethod
    def of_size(cls, n_tags: int) -> "TagSet":
        return cls(n_tags // 4)

    def __len__(self) -> int:
        return 1 + 4 * self.n_labels

    def encode(self, label: int, length: int) -> list[int]:
        """The tags of one entity."""
        roles = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
        return [1 + role * self.n_labels + label for role in roles]

    def roles(self, tags: Ints) -> Ints:
        """BEGIN, INSIDE, END or SINGLE for each tag, and -1 for O."""
        return (tags - 1) // self.n_labels

    def labels(self, tags: Ints) -> Ints:
        return (tags - 1) % self.n_labels

    def by_role(self, scores: Floats) -> Floats:
        """View `(words, tags)` as `(words, 4, labels)`, without O."""
        return scores[:, 1:].reshape(len(scores), 4, self.n_labels)
