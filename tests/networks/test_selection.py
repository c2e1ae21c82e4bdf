import numpy as np
import pytest

from spacy_nested_ner.networks.kernels.selection import select


@pytest.mark.parametrize("seed", range(40))
def test_selection_is_the_greedy_tree(seed):
    random = np.random.default_rng(seed)
    starts = random.integers(0, 10, 40)
    rows = np.stack([starts, starts + random.integers(1, 6, 40), random.integers(0, 3, 40)], 1)
    rows = random.permutation(np.unique(rows, axis=0))
    scores = np.sort(random.random(len(rows), np.float32))[::-1].copy()
    max_depth, taken = seed % 4 + 1, []
    for (start, end, label), score in zip(rows.tolist(), scores, strict=True):
        crosses = any(a < start < b < end or start < a < end < b for a, b, _ in taken)
        second = score < 0.5 and any((a, b) == (start, end) for a, b, _ in taken)
        height = max(sum(a <= p < b for a, b, _ in taken) for p in range(start, end))
        if not crosses and not second and height < max_depth:
            taken.append([start, end, label])
    assert rows[select(rows, scores, 15, max_depth, 0.5)].tolist() == taken
