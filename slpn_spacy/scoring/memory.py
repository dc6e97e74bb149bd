"""A summary of the training data, to measure how far a word lies from it. It holds no text."""

from dataclasses import dataclass, fields, replace

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..arrays import Ints
from ..graphs import INPUT, Graph, Runner
from ..threads import built_once
from .novelty import Novelty

_ENTITY_PROTOTYPES, _OUTSIDE_PROTOTYPES = 1024, 512
_ADDED_PROTOTYPES = 128
_WORDS_CLUSTERED = 30_000
_CLUSTERING_ROUNDS = 4
_SHRINKAGE = 0.01
_DISTANCE_FLOOR = 0.02
_WORD_BUCKETS = 2**18
_SIGNATURE_WIDTH = 64
_WORDS_PER_RUN = 128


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
    int8: Tensor
    """A flag: whether words are compared with the prototypes in int8."""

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
            torch.tensor(True),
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

    def novelty(self, vectors: Tensor, keys: Ints) -> Novelty:
        rows = vectors.cpu().numpy()
        runs = [
            self._runner(rows[at : at + _WORDS_PER_RUN])
            for at in range(0, len(rows), _WORDS_PER_RUN)
        ]
        distances, signature = map(np.concatenate, zip(*runs, strict=True))
        rarity = -self.log_counts.numpy()[keys % _WORD_BUCKETS].astype(np.float32)
        label, entity, outside = distances.T
        return Novelty(label, entity, outside, rarity, signature)

    @built_once
    def _runner(self) -> Runner:
        return Runner(self._graph)

    def _graph(self) -> bytes:
        """From vectors to their three distances, and their signatures."""
        graph = Graph()
        node, means = graph.node, self.label_means.numpy()
        centered = node("Sub", INPUT, self.center.numpy())
        whitened = node("MatMul", centered, self.whitening.numpy())
        excess = node("Gemm", whitened, -2 * means.T, np.square(means).sum(axis=1))
        square = node("Add", node("ReduceMin", excess, [1]), node("ReduceSumSquare", whitened, [1]))
        distances = [node("Add", node("Sqrt", node("Relu", square)), np.float32(1))]
        unit = node("LpNormalization", centered)
        prototypes = self.entity_prototypes.numpy(), self.outside_prototypes.numpy()
        for cosines in graph.products(unit, *prototypes, int8=bool(self.int8)):
            nearest = node("Min", node("ReduceMax", cosines, [1]), np.float32(1))
            distances.append(node("Sub", np.float32(1 + _DISTANCE_FLOOR), nearest))
        logs = node("Log", node("Concat", *distances, axis=1))
        return graph.finished(2, [logs, node("MatMul", unit, self.projection.numpy())])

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
