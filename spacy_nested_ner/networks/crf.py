"""The CRF that tags one level, for every architecture."""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..nesting.tags import Scheme, TagSet
from .arrays import beside, host
from .dense import Dense
from .kernels import lattice

#: A floor that no marginal exceeds, which leaves the best path.
PATH_ONLY = 2.0

_FAR = 30
_ALL = np.empty((0, 0), bool)
_NO_COUNTS = np.empty((0, 0))


class Marginals(NamedTuple):
    #: Rows of (start, end, label).
    entities: np.ndarray
    probabilities: np.ndarray
    #: Whether each entity is on the best path.
    on_path: np.ndarray


class CRF(nn.Module):
    """Scores tags from vectors, and sums or maximises over the legal tag sequences.

    With `isolated`, training is a softmax for each unit alone and no transition is learnt.
    """

    def __init__(self, width: int, n_labels: int, scheme: Scheme, isolated: bool = False) -> None:
        super().__init__()
        self.tags = TagSet(scheme, n_labels)
        self.isolated = isolated
        self.emissions = Dense(width, self.tags.size)
        self.transitions = nn.Parameter(torch.zeros(self.tags.legal.shape), not isolated)
        following = [row.nonzero()[0] for row in self.tags.legal]
        # Unsigned, which spares numba its check for negative indices in the inner loops.
        self._reach = np.array([(tags[0], tags[-1] + 1) for tags in following], np.uint32)
        self._weights: np.ndarray | None = None

    def train(self, mode: bool = True) -> Self:
        self._weights = None
        return super().train(mode)

    def forward(self, x: Tensor, lengths: np.ndarray, floor: float) -> Marginals:
        """The entities on the best path, and any other that is more probable than `floor`."""
        if self._weights is None:
            self._weights = self._transition_weights()
        potentials, _ = _potentials(host(self.emissions(x)), _ALL)
        chain = potentials, self._weights, self._reach, lengths
        _, *sums = lattice.forward_backward(*chain, _NO_COUNTS)
        return self._marginals(sums, self._weights, lengths, lattice.viterbi(*chain), floor)

    def loss(
        self, x: Tensor, lengths: np.ndarray, allowed: np.ndarray, floor: float
    ) -> tuple[Tensor, Marginals]:
        """Minus the log probability of the paths whose tags are all `allowed` (units, tags)."""
        emissions = self.emissions(x)
        scores, weights = host(emissions), self._transition_weights()
        path_sum, d_scores, d_transitions, sums = self._expect(scores, weights, lengths, _ALL)
        gold_sum, gold_tags, gold_pairs, _ = self._expect(scores, weights, lengths, allowed)
        if self.isolated:
            gold_scores = emissions.masked_fill(beside(x, ~allowed), -torch.inf)
            loss = (emissions.logsumexp(1) - gold_scores.logsumexp(1)).sum()
        else:
            d_scores -= gold_tags
            _pull_into_range(scores, gold_tags, d_scores)
            gradients = d_scores, d_transitions - gold_pairs
            loss = _KnownGradient.apply(emissions, self.transitions, path_sum - gold_sum, gradients)
        return loss, self._marginals(sums, weights, lengths, np.zeros(len(x), np.int64), floor)

    def take_over(self, old: "CRF") -> None:
        """Copy the weights of a CRF that has only the first of this one's labels."""
        index = beside(self.transitions, self.tags.places_of(old.tags))
        self.emissions.weight.data.zero_()[:, index] = old.emissions.weight.data
        # A new tag starts out improbable, so that the old labels' predictions stay as they were.
        self.emissions.bias.data.fill_(-6)[index] = old.emissions.bias.data
        self.transitions.data.zero_()[index[:, None], index] = old.transitions.data

    def _transition_weights(self) -> np.ndarray:
        return np.exp(host(self.transitions), dtype=np.float64) * self.tags.legal

    def _expect(
        self, scores: np.ndarray, weights: np.ndarray, lengths: np.ndarray, allowed: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, list[np.ndarray]]:
        """The log sum over the allowed paths, and their expected tags and transitions."""
        potentials, shifted_by = _potentials(scores, allowed)
        counts = np.zeros_like(weights)
        log_sum, *sums = lattice.forward_backward(potentials, weights, self._reach, lengths, counts)
        return log_sum + shifted_by, sums[0] * sums[1], counts * weights, sums

    def _marginals(
        self,
        sums: list[np.ndarray],
        weights: np.ndarray,
        lengths: np.ndarray,
        path: np.ndarray,
        floor: float,
    ) -> Marginals:
        roles = self.tags.roles
        return Marginals(*lattice.span_marginals(*sums, weights, roles, lengths, path, floor))


def _pull_into_range(scores: np.ndarray, gold_tags: np.ndarray, d_scores: np.ndarray) -> None:
    """Where some tag scores far above the gold, add a gradient that closes the gap.

    A tag that is on no likely path gets no gradient from the likelihood, and can drift so high
    that the rest of its row sinks to the kernels' floor. Training would never recover.
    """
    best = scores.argmax(1)
    gaps = scores[np.arange(len(best)), best] - np.einsum("ij,ij->i", scores, gold_tags)
    far = (gaps > _FAR).nonzero()[0]
    d_scores[far] -= gold_tags[far]
    d_scores[far, best[far]] += 1


def _potentials(scores: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, float]:
    shifted, total = lattice.shift(scores, allowed)
    return np.exp(shifted, out=shifted), total


class _KnownGradient(torch.autograd.Function):
    """Joins a loss that the kernels computed, gradients and all, to torch's graph."""

    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, transitions: Tensor, loss: float, gradients: Any
    ) -> Tensor:
        ctx.gradients = [beside(emissions, array.astype(np.float32)) for array in gradients]
        return emissions.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * d_loss for gradient in ctx.gradients), None, None
