"""The two ways from the levels' candidates to scored entities."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .arrays import beside, host
from .crf import PATH_ONLY
from .dense import Dense
from .dropout import Dropout
from .pooling import gather, means
from .tagger import Gold, Scored

_WIDTHS = 16


class Candidates(NamedTuple):
    """Every level's probable entities, in tokens. One that two levels found is listed twice."""

    entities: np.ndarray
    probabilities: np.ndarray
    #: Whether each was merged: new, and on its level's best path.
    merged: np.ndarray


class Decoder(nn.Module):
    #: Besides the best path's, entities are candidates if their marginal is above this.
    floor = PATH_ONLY
    #: As `Tagger.second_label`.
    second_label = 0.0

    def loss(self, x: Tensor, lengths: np.ndarray, candidates: Candidates, gold: Gold) -> Tensor:
        return x.new_zeros(())


class BestPath(Decoder):
    """The entities of each level's Viterbi path, scored by their marginals."""

    def forward(self, x: Tensor, lengths: np.ndarray, candidates: Candidates) -> Scored:
        merged = candidates.merged
        return Scored(candidates.entities[merged], candidates.probabilities[merged])


class Verifier(Decoder):
    """Gives a second opinion on every probable extent, and scores by the mean of the two."""

    floor = 0.01
    second_label = 0.5

    def __init__(self, width: int, narrow: int, hidden: int, n_labels: int, dropout: float) -> None:
        super().__init__()
        self.narrow = Dense(width, narrow)
        self.hidden = Dense(5 * narrow, hidden)
        self.widths = nn.Parameter(torch.zeros(_WIDTHS, hidden))
        self.dropout = Dropout(dropout)
        self.output = Dense(hidden, n_labels)

    def forward(self, x: Tensor, lengths: np.ndarray, candidates: Candidates) -> Scored:
        starts, ends, rows = _extents(candidates.entities, len(x))
        scores = host(self._logits(x, lengths, starts, ends).sigmoid())
        cells = rows * scores.shape[1] + candidates.entities[:, 2]
        marginals = np.bincount(cells, candidates.probabilities, scores.size).clip(max=1)
        scores = (scores.ravel() + marginals) / 2
        cells = (scores > self.floor).nonzero()[0]
        rows, labels = np.divmod(cells, len(self.output.bias))
        return Scored(np.stack([starts[rows], ends[rows], labels], 1), scores[cells])

    def loss(self, x: Tensor, lengths: np.ndarray, candidates: Candidates, gold: Gold) -> Tensor:
        starts, ends, rows = _extents(np.concatenate([gold.entities, candidates.entities]), len(x))
        logits = self._logits(x, lengths, starts, ends)
        truth = np.zeros(logits.shape, np.float32)
        truth[rows[: len(gold.entities)], gold.entities[:, 2]] = 1
        known = None
        if gold.unknown is not None:
            unknown = gold.unknown[starts] | gold.unknown[ends - 1]
            known = beside(x, np.maximum(truth, ~unknown))
        return functional.binary_cross_entropy_with_logits(
            logits, beside(x, truth), known, reduction="sum"
        )

    def take_over(self, old: "Verifier") -> None:
        """Make the labels that `old` lacks improbable."""
        self.output.weight.data[:, len(old.output.bias) :] = 0
        self.output.bias.data[len(old.output.bias) :] = -6

    def _logits(
        self, x: Tensor, lengths: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> Tensor:
        """From the first, last and mean token, the two tokens outside, and the width."""
        at_edge = np.zeros(len(x) + 1, bool)
        at_edge[0] = at_edge[lengths.cumsum()] = True
        parts = means(
            self.narrow(x),
            np.stack([starts, ends - 1, starts, starts - ~at_edge[starts], ends], 1),
            np.stack([starts + 1, ends, ends, starts, ends + ~at_edge[ends]], 1),
        )
        widths = gather(self.widths, np.minimum(ends - starts, _WIDTHS) - 1)
        return self.output(self.dropout(functional.silu(self.hidden(parts) + widths)))


def _extents(entities: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct starts and ends, and each entity's index among them."""
    keys, rows = np.unique(entities[:, 0] * (length + 1) + entities[:, 1], return_inverse=True)
    return *np.divmod(keys, length + 1), rows
