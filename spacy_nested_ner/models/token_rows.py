"""Between the two shapes of `tok2vec`: an array for each `Doc`, and a row for each position.

Our own encoders work on segments, a few thousand tokens at a time. Any other `tok2vec` works on
whole docs. Each kind can stand in for the other.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from ..errors import NestedNerError
from ..networks.arrays import beside
from .segments import Segments, cut

Backprop = Callable[[Tensor], Any]
Encode = Callable[[Model, Segments, bool], tuple[Tensor, Backprop]]

#: Positions to predict at once: enough to fill the matrix products, few enough to stay in cache.
_CHUNK_ON_CPU, _CHUNK_ON_GPU = 2500, 40_000


def segment_encoder(name: str, encode: Encode, **parts: Any) -> Model:
    """A `tok2vec` layer that does its work in `encode`. It is small unless it wraps `layers`."""
    attrs = parts.pop("attrs") | {"encode": encode, "small": "layers" not in parts}
    return Model(name, _encode_docs, dims={"nO": None}, attrs=attrs, **parts)


def chunks(tok2vec: Model, segments: Segments) -> Iterable[Segments]:
    size = _CHUNK_ON_CPU if tok2vec.ops.device_type == "cpu" else _CHUNK_ON_GPU
    return segments.chunks(size) if "encode" in tok2vec.attrs else [segments]


def read(tok2vec: Model, segments: Segments, is_train: bool) -> tuple[Tensor, Backprop]:
    """A vector for each position, from any `tok2vec`."""
    if "encode" in tok2vec.attrs:
        if not len(segments.tokens):
            return torch.zeros(0, tok2vec.get_dim("nO")), lambda d_rows: None
        return tok2vec.attrs["encode"](tok2vec, segments, is_train)
    arrays, backprop = tok2vec(list(segments.docs), is_train)
    filled = [xp2torch(array) for array in arrays if len(array)]
    if not filled:
        return torch.zeros(0, 0), lambda d_rows: backprop(arrays)
    vectors = torch.cat(filled).float()
    tokens = beside(vectors, segments.tokens)
    if len(tokens) and not vectors.any():
        raise NestedNerError(
            "The nested_ner pipe got no token vectors. It listens to a tok2vec or transformer "
            "component, which must come before it in the pipeline and not be disabled."
        )

    def backprop_rows(d_rows: Tensor) -> Any:
        d_vectors = torch.zeros_like(vectors).index_add_(0, tokens, d_rows)
        return backprop(_per_doc(d_vectors, segments))

    return vectors[tokens], backprop_rows


def _encode_docs(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    segments = cut(docs)
    rows, backprop = read(model, segments, is_train)
    owned = beside(rows, segments.owned.nonzero()[0])
    tokens = beside(rows, segments.tokens[segments.owned])
    vectors = rows.new_zeros(segments.offsets[-1], rows.shape[1])
    vectors[tokens] = rows.detach()[owned]

    def backprop_docs(d_arrays: list[Any]) -> list[Doc]:
        d_rows = torch.zeros_like(rows)
        d_rows[owned] = torch.cat([xp2torch(array) for array in d_arrays])[tokens]
        backprop(d_rows)
        return []

    return _per_doc(vectors, segments), backprop_docs


def _per_doc(rows: Tensor, segments: Segments) -> list[Any]:
    array = torch2xp(rows)
    return [array[start:end] for start, end in pairwise(segments.offsets.tolist())]
