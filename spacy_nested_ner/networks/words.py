"""A word's vector from the word alone."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .arrays import beside, host
from .dense import matmul
from .kernels import spelling
from .lstm import BiLSTM
from .pooling import gather

#: Characters have rows by code point, folded into this many.
N_CHARACTERS = 4096


class Words(NamedTuple):
    """Distinct words, as a lexicon describes them."""

    #: Rows of the trained table, commonest first. 0 is the unknown word.
    rows: np.ndarray
    #: How often each was seen in training.
    counts: np.ndarray
    #: All their characters end to end, and how many each has.
    characters: np.ndarray
    lengths: np.ndarray
    #: Their pretrained vectors, and which way of looking found each. 0 is none.
    vectors: np.ndarray
    matches: np.ndarray


class CharacterCNN(nn.Module):
    """Filters of widths 3 and 5 over a word, their maxima, then tanh.

    In training, the share `dropout` of the characters are blanked.
    """

    def __init__(self, width: int, filters: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.outputs = 2 * filters
        self.characters = nn.Parameter(torch.randn(N_CHARACTERS, width))
        bound = (4 * width) ** -0.5
        self.weight = nn.Parameter(torch.empty(width, 5, self.outputs).uniform_(-bound, bound))
        # A maximum starts near 1. Centred, it varies by word more than it does by dropout.
        self.bias = nn.Parameter(torch.full((self.outputs,), -0.9))
        reach = torch.ones(5, self.outputs)
        reach[::4, :filters] = 0
        self.reach = nn.Buffer(reach, persistent=False)

    def forward(self, words: Words) -> Tensor:
        characters = words.characters
        if self.training and self.dropout:
            characters = characters * (torch.rand(len(characters)).numpy() >= self.dropout)
        # A filter's response is a sum over characters, so each one is multiplied out only once.
        present = np.bincount(characters) > 0
        characters = (present.cumsum() - 1)[characters]
        weight = (self.weight * self.reach).flatten(1)
        table = matmul(gather(self.characters, present.nonzero()[0]), weight)
        table = table.unflatten(1, self.reach.shape).contiguous()
        return (_Convolution.apply(table, characters, words.lengths) + self.bias).tanh()


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, characters: np.ndarray, lengths: np.ndarray) -> Tensor:
        best, centres = spelling.convolve(host(table), characters, lengths)
        ctx.shape, ctx.words = table.shape, (centres, characters, lengths)
        return beside(table, best)

    @staticmethod
    def backward(ctx: Any, d_best: Tensor) -> tuple[Tensor, None, None]:
        d_table = np.zeros(ctx.shape, np.float32)
        spelling.backprop(host(d_best.contiguous()), *ctx.words, d_table)
        return beside(d_best, d_table), None, None


class CharacterLSTM(nn.Module):
    """The last forward and backward states of a BiLSTM over a word."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.outputs = 2 * width
        self.characters = nn.Parameter(torch.randn(N_CHARACTERS, width))
        self.lstm = BiLSTM(width, width, forget_bias=1.0)

    def forward(self, words: Words) -> Tensor:
        states = self.lstm(gather(self.characters, words.characters), words.lengths)
        forward, backward = states.chunk(2, 1)
        ends = words.lengths.cumsum()
        return torch.cat([gather(forward, ends - 1), gather(backward, ends - words.lengths)], 1)
