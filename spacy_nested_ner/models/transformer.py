"""A pretrained transformer as the `tok2vec`, and windows for one that is shared by a listener."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span
from spacy.util import registry
from thinc.api import Model
from torch import Tensor
from torch.nn import functional

from ..errors import NestedNerError, import_extra
from ..networks.arrays import beside
from ..networks.pooling import means
from . import static_vectors
from .segments import Segments
from .token_rows import Backprop, segment_encoder

_MOST_PIECES = 512
#: Windows are padded to the longest of a group, and a group is about this many pieces.
_GROUP_ON_CPU, _GROUP_ON_GPU = 400, 8000


@registry.architectures("spacy_nested_ner.Transformer.v1")
def transformer(name: str, dropout: float = 0.2, vectors: bool = False) -> Model:
    """A token's vector is the mean of its pieces', beside its static one if `vectors` is on."""
    layers = import_extra("spacy_transformers.layers", "transformers")
    # spacy-transformers loads and saves the model. It is run here, on our segments and in bf16.
    holder = layers.TransformerModel(name, configure_windows(), {}, {})
    return segment_encoder(
        "nested_transformer",
        partial(_encode, dropout=dropout),
        init=partial(_initialize, vectors=vectors),
        layers=[holder],
        attrs={"vectors": (0, 0.0)},
    )


def configure_windows(size: int = 500) -> Callable[[Iterable[Doc]], list[list[Span]]]:
    """For a `transformer` pipe's `get_spans`: overlapping windows of at most `size` bytes.

    No text has more word pieces than bytes, so none is truncated and left without a vector.
    """
    return partial(_windows, size=size)


def _windows(docs: Iterable[Doc], size: int) -> list[list[Span]]:
    def of(doc: Doc) -> Iterator[Span]:
        offsets = np.cumsum([0, *(len(token.text_with_ws.encode()) for token in doc)])
        start = end = 0
        while end < len(doc):
            end = max(int(offsets.searchsorted(offsets[start] + size, "right")) - 1, start + 1)
            yield doc[start:end]
            start = end - (end - start) // 4

    return [list(of(doc)) for doc in docs]


def _initialize(model: Model, X: Sequence[Doc], Y: Any = None, *, vectors: bool) -> None:
    if vectors:
        model.attrs["vectors"] = static_vectors.measure(X[0].vocab)
    holder: Any = model.layers[0]
    if not holder.attrs["has_transformer"]:
        holder.attrs["set_transformer"](holder, _pretrained(holder.attrs["name"]))
    # Some are published in half precision, in which Adam's steps underflow.
    holder.transformer.float().config.dtype = torch.float32
    model.set_dim("nO", holder.get_dim("nO") + model.attrs["vectors"][0])


def _pretrained(name: str) -> Any:
    import transformers
    from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

    if not name:
        raise NestedNerError("Name a model in components.nested_ner.model.tok2vec.name.")
    classes: tuple[type, ...] = ()
    # Early BERTs, such as deepset/gbert-base, do not say what they are.
    if "model_type" not in transformers.PretrainedConfig.get_config_dict(name)[0]:
        classes = transformers.BertConfig, transformers.BertModel, transformers.BertTokenizerFast  # type: ignore[attr-defined]
    return huggingface_from_pretrained(name, {}, {}, *classes)


def _encode(
    model: Model, segments: Segments, is_train: bool, *, dropout: float
) -> tuple[Tensor, Backprop]:
    holder: Any = model.layers[0]
    texts, extents = _texts(segments)
    limit = min(holder.tokenizer.model_max_length, _MOST_PIECES)
    # Pieces past the limit go into further windows, not into the bin.
    windows = holder.tokenizer(
        texts, truncation=True, max_length=limit, return_overflowing_tokens=True
    )
    with torch.set_grad_enabled(is_train):
        states, firsts = _run(holder.transformer.train(is_train), windows["input_ids"])
        rows, starts, ends = _pieces(windows, firsts, texts)
        first = ends.searchsorted(extents[:, 0], "right").clip(max=len(rows) - 1)
        # A token that the transformer's tokenizer drops, such as a control code, takes the next.
        stop = np.maximum(starts.searchsorted(extents[:, 1]), first + 1)
        vectors = means(states[beside(states, rows)], first, stop)
        if model.attrs["vectors"][0]:
            vocab, spellings = segments.docs[0].vocab, static_vectors.prefix_spellings
            words = [vocab.strings[orth] for orth in segments.orths.tolist()]
            static, _ = static_vectors.look_up(vocab, words, spellings, *model.attrs["vectors"])
            vectors = torch.cat([vectors, beside(vectors, static)], 1)
        vectors = functional.dropout(vectors, dropout, is_train)
    return vectors, vectors.backward


def _texts(segments: Segments) -> tuple[list[str], np.ndarray]:
    """Each sequence's text, and each position's characters in all those texts end to end."""
    texts, extents, total, current = [], [], 0, -1
    for start, stop in pairwise([0, *segments.lengths.cumsum()]):
        index = segments.offsets.searchsorted(segments.tokens[start], "right") - 1
        doc, tokens = segments.docs[index], segments.tokens[start:stop] - segments.offsets[index]
        if index != current:
            current, characters = index, doc.to_array([IDX, LENGTH]).astype(np.int64).cumsum(1)
        texts.append(doc[tokens[0] : tokens[-1] + 1].text)
        extents.append(characters[tokens] - characters[tokens[0], 0] + total)
        total += len(texts[-1])
    return texts, np.concatenate(extents)


def _pieces(windows: Any, firsts: np.ndarray, texts: list[str]) -> tuple[np.ndarray, ...]:
    """The row, start and end of each piece. A text with no piece has its opening marker."""
    shifts = np.cumsum([0, *map(len, texts)])
    pieces = []
    for index, window in enumerate(windows.encodings):
        text = windows["overflow_to_sample_mapping"][index]
        found = [(row, *at) for row, at in enumerate(window.offsets) if at[0] < at[1]]
        found = found or [(0, 0, len(texts[text]))]
        pieces.append(np.array(found) + np.array([firsts[index], shifts[text], shifts[text]]))
    return tuple(np.concatenate(pieces).T)


def _run(network: Any, windows: list[list[int]]) -> tuple[Tensor, np.ndarray]:
    """The last hidden states of all windows as rows, and the row at which each window begins."""
    device, lengths = network.device, np.array([len(window) for window in windows])
    room = _GROUP_ON_CPU if device.type == "cpu" else _GROUP_ON_GPU
    waiting, states = np.argsort(-lengths, kind="stable"), []
    firsts, total = np.zeros(len(windows), np.int64), 0
    while len(waiting):
        width = lengths[waiting[0]]
        group, waiting = np.split(waiting, [max(room // width, 1)])
        mask = np.arange(width) < lengths[group, None]
        ids = np.full(mask.shape, network.config.pad_token_id or 0)
        ids[mask] = np.concatenate([windows[index] for index in group])
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device)):
            output = network(
                input_ids=torch.as_tensor(ids, device=device),
                attention_mask=torch.as_tensor(mask, device=device).long(),
            )
        states.append(output.last_hidden_state.float().flatten(0, 1))
        firsts[group], total = total + width * np.arange(len(group)), total + mask.size
    return torch.cat(states), firsts


def _has_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
