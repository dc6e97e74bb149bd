"""A summary of the training data, to measure how far a word lies from it. It holds no text."""

from dataclasses import dataclass, fields, replace

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..arrays import Ints
from .novelty import Novelty

_ENTITY_PROTOTYPES, _OUTSIDE_PROTOTYPES = 1024, 512
_ADDED_PROTOTYPES = 128
_WORDS_CLUSTERED = 30_000
_CLUSTERING_ROUNDS = 4
_SHRINKAGE = 0.01
_DISTANCE_FLOOR = 0.02
_WORD_BUCKETS = 2**18
_SIGNATURE_WIDTH = 64


@dataclass(frozen=True)
class Memory:
    center: Tensor
    entity_prototypes: Tensor
    outside_prototypes: Tensor
    """Unit vectors: the k-means centres of centred entity words, and of O words."""
    whitening: Tensor
    """Maps vectors to where the spread within a class is the same in every direction."""
    label_means: Tensor
    """Whitened."""
    log_counts: Tensor
    """log(1 + count) of training words, in buckets that unrelated words share."""
    projection: Tensor
    """A random map to a few dimensions, which keeps similar vectors close."""

    @classmethod
    def fit(cls, vectors: Tensor, classes: Ints, keys: Ints) -> "Memory":
        """`classes` is 0 for O, above for a label and below where unannotated.

        `keys` are the hashes of the training words, which may be more than have vectors.
        """
        generator = torch.Generator().manual_seed(0)
        annotated = torch.from_numpy(classes >= 0)
        vectors, kinds = vectors[annotated], torch.from_numpy(classes)[annotated]
        center = vectors.mean(dim=0)
        vectors = vectors - center
        present, rows = kinds.unique(return_inverse=True)
        means = torch.stack([vectors[kinds == kind].mean(dim=0) for kind in present])
        residuals = vectors - means[rows]
        variances, axes = torch.linalg.eigh((residuals.T @ residuals).double() / len(vectors))
        whitening = (axes / (variances + _SHRINKAGE * variances.mean() + 1e-9).sqrt()).float()
        return cls(
            center,
            _prototypes(vectors[kinds > 0], _ENTITY_PROTOTYPES, generator),
            _prototypes(vectors[kinds == 0], _OUTSIDE_PROTOTYPES, generator),
            whitening,
            means[present > 0] @ whitening,
            _counts(keys).log1p().half(),
            torch.randn(len(center), _SIGNATURE_WIDTH, generator=generator),
        )

    @property
    def size(self) -> float:
        """About how many training words there were."""
        return self.log_counts.float().expm1().sum().item()

    def extended(self, vectors: Tensor, classes: Ints, keys: Ints) -> "Memory":
        """With a little more training data, from the same encoder. Arguments are as for `fit`."""
        generator = torch.Generator().manual_seed(0)
        vectors, kinds = vectors - self.center, torch.from_numpy(classes)
        means = torch.stack([vectors[kinds == k].mean(dim=0) for k in kinds[kinds > 0].unique()])
        entity, outside = (
            torch.cat([old, _prototypes(vectors[chosen], _ADDED_PROTOTYPES, generator)])
            for old, chosen in (
                (self.entity_prototypes, kinds > 0),
                (self.outside_prototypes, kinds == 0),
            )
        )
        return replace(
            self,
            entity_prototypes=entity,
            outside_prototypes=outside,
            label_means=torch.cat([self.label_means, means @ self.whitening]),
            log_counts=(self.log_counts.float().exp() + _counts(keys)).log().half(),
        )

    @torch.inference_mode()
    def novelty(self, vectors: Tensor, keys: Ints) -> Novelty:
        centered = vectors.cpu() - self.center
        unit = normalize(centered)
        nearest = [
            (unit @ p.T).amax(dim=1) for p in (self.entity_prototypes, self.outside_prototypes)
        ]
        entity, outside = (1 + _DISTANCE_FLOOR - torch.stack(nearest)).log().numpy()
        distances = torch.cdist(centered @ self.whitening, self.label_means).amin(dim=1)
        return Novelty(
            label_distance=distances.log1p().numpy(),
            entity_distance=entity,
            outside_distance=outside,
            rarity=-self.log_counts.numpy()[keys % _WORD_BUCKETS].astype(np.float32),
            signature=(unit @ self.projection).numpy(),
        )

    def to_bytes(self) -> bytes:
        tensors = {field.name: getattr(self, field.name).contiguous() for field in fields(self)}
        return safetensors.torch.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Memory":
        return cls(**safetensors.torch.load(data))


def _counts(keys: Ints) -> Tensor:
    return torch.from_numpy(np.bincount(keys % _WORD_BUCKETS, minlength=_WORD_BUCKETS))


def _prototypes(vectors: Tensor, count: int, generator: torch.Generator) -> Tensor:
    """Spherical k-means, started from random words."""
    if not len(vectors):
        return vectors.new_zeros(1, vectors.shape[1])
    points = normalize(
        vectors[torch.randperm(len(vectors), generator=generator)[:_WORDS_CLUSTERED]]
    )
    centers = points[:count]
    for _ in range(_CLUSTERING_ROUNDS):
        nearest = (points @ centers.T).argmax(dim=1)
        centers = normalize((1e-6 * centers).index_add(0, nearest, points))
    return centers
