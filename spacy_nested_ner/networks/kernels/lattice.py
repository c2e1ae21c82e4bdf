"""A linear-chain CRF's sums and best paths, over sequences laid end to end.

`potentials` (positions, tags) and `transitions` (tags, tags) are exponentiated scores, 0 where
forbidden. The tags that may follow tag i lie in `range(*reach[i])`. Each sequence starts from tag
0 and ends by moving to it. Every step is rescaled, so any length stays in range.
"""

import numpy as np

from .compiling import kernel


@kernel
def shift(scores: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, float]:
    """Take each row's best allowed score off it, ready for `exp`, and total what was taken.

    An empty `allowed` allows all.
    """
    shifted = np.empty(scores.shape, np.float32)
    total = 0.0
    for position in range(len(scores)):
        row = shifted[position]
        best = np.float32(-np.inf)
        for tag in range(len(row)):
            row[tag] = (
                scores[position, tag] if not len(allowed) or allowed[position, tag] else -np.inf
            )
            best = max(best, row[tag])
        total += float(best)
        for tag in range(len(row)):
            # The floor keeps a legal path open however sure the scores are of an illegal one.
            gap = row[tag] - best
            row[tag] = -60 if -np.inf < gap < -60 else gap
    return shifted, total


@kernel
def forward_backward(
    potentials: np.ndarray,
    transitions: np.ndarray,
    reach: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The log of the sum over all paths, and `alpha`, `beta` and `onward`.

    `alpha * beta` is each tag's probability, and `alpha[p, i] * transitions[i, j] *
    onward[p + 1, j]` is that of a pair. Unless empty, `counts * transitions` gains the
    expected number of each transition.
    """
    tags = potentials.shape[1]
    alpha, beta = np.zeros(potentials.shape), np.empty(potentials.shape)
    onward = np.empty(potentials.shape)
    log_sum, start = 0.0, 0
    for length in lengths:
        stop, running = start + length, 1.0
        for p in range(start, stop):
            if p == start:
                for j in range(tags):
                    alpha[p, j] = transitions[0, j]
            else:
                for i in range(tags):
                    weight = alpha[p - 1, i]
                    for j in range(reach[i, 0], reach[i, 1]):
                        alpha[p, j] += weight * transitions[i, j]
            total = 0.0
            for j in range(tags):
                alpha[p, j] *= potentials[p, j]
                total += alpha[p, j]
            for j in range(tags):
                alpha[p, j] /= total
                onward[p, j] = potentials[p, j] / total
            running *= total
            if not 1e-100 < running < 1e100:
                log_sum, running = log_sum + np.log(running), 1.0
        total = 0.0
        for i in range(tags):
            total += alpha[stop - 1, i] * transitions[i, 0]
        log_sum += np.log(running * total)
        for p in range(stop - 1, start - 1, -1):
            for i in range(tags):
                if p == stop - 1:
                    beta[p, i] = transitions[i, 0] / total
                else:
                    ahead = 0.0
                    for j in range(reach[i, 0], reach[i, 1]):
                        ahead += transitions[i, j] * onward[p + 1, j]
                    beta[p, i] = ahead
            for j in range(tags):
                onward[p, j] *= beta[p, j]
        if len(counts):
            for i in range(tags):
                counts[0, i] += onward[start, i]
                counts[i, 0] += alpha[stop - 1, i] / total
            for p in range(start, stop - 1):
                for i in range(tags):
                    weight = alpha[p, i]
                    for j in range(reach[i, 0], reach[i, 1]):
                        counts[i, j] += weight * onward[p + 1, j]
        start = stop
    return log_sum, alpha, beta, onward


@kernel
def viterbi(
    potentials: np.ndarray, transitions: np.ndarray, reach: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Each position's tag on its sequence's best path."""
    tags = potentials.shape[1]
    path = np.zeros(len(potentials), np.int64)
    best = np.empty((lengths.max(), tags))
    # A tag further than this behind the leader loses to it wherever both may go next.
    margin = np.where(transitions > 0, transitions, np.inf).min() / transitions.max()
    start = 0
    for length in lengths:
        for t in range(length):
            for j in range(tags):
                best[t, j] = 0.0 if t else transitions[0, j]
            for i in range(tags if t else 0):
                weight = best[t - 1, i]
                if weight < margin * best[t - 1, 0] and reach[i, 1] <= reach[0, 1]:
                    continue
                for j in range(reach[i, 0], reach[i, 1]):
                    best[t, j] = max(best[t, j], weight * transitions[i, j])
            total = 0.0
            for j in range(tags):
                best[t, j] *= potentials[start + t, j]
                total += best[t, j]
            for j in range(tags):
                best[t, j] /= total
        following = 0
        for t in range(length - 1, -1, -1):
            top = -1.0
            for i in range(tags):
                if best[t, i] * transitions[i, following] > top:
                    top, path[start + t] = best[t, i] * transitions[i, following], i
            following = path[start + t]
        start += length
    return path


@kernel
def span_marginals(
    alpha: np.ndarray,
    beta: np.ndarray,
    onward: np.ndarray,
    transitions: np.ndarray,
    roles: np.ndarray,
    lengths: np.ndarray,
    path: np.ndarray,
    floor: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entities that are on `path` or more probable than `floor`.

    Returns rows of (start, end, label), their probabilities, and whether each is on the path.
    """
    found = [(0, 0, 0, 0.0, False) for _ in range(0)]
    stop = 0
    for length in lengths:
        stop += length
        for start in range(stop - length, stop):
            for label in range(roles.shape[1]):
                begin, inside = roles[0, label], roles[1, label]
                end, single = roles[2, label], roles[3, label]
                # `weight` sums the paths that reach `p` within this entity, to close or go on.
                tag, weight, followed = begin, alpha[start, begin], path[start] == begin
                closer, closing, closed = single, alpha[start, single], path[start] == single
                for p in range(start, stop):
                    probability = closing * beta[p, closer]
                    if closer == tag and p + 1 < stop:  # In BIO, an entity ends by not going on.
                        probability -= closing * transitions[tag, inside] * onward[p + 1, inside]
                        closed = closed and path[p + 1] != inside
                    if probability > floor or closed:
                        found.append((start, p + 1, label, probability, closed))
                    if p + 1 == stop or not (weight * beta[p, tag] > floor or followed):
                        break
                    closing = weight * transitions[tag, end] * _step(onward, beta, p + 1, end)
                    weight *= transitions[tag, inside] * _step(onward, beta, p + 1, inside)
                    closed = followed and path[p + 1] == end
                    followed = followed and path[p + 1] == inside
                    tag, closer = inside, end
    entities = np.empty((len(found), 3), np.int64)
    probabilities, on_path = np.empty(len(found), np.float32), np.empty(len(found), np.bool_)
    for row, (start, stop, label, probability, closed) in enumerate(found):
        entities[row, 0], entities[row, 1], entities[row, 2] = start, stop, label
        probabilities[row], on_path[row] = min(max(probability, 0.0), 1.0), closed
    return entities, probabilities, on_path


@kernel
def _step(onward: np.ndarray, beta: np.ndarray, position: int, tag: int) -> float:
    """A tag's rescaled potential."""
    return onward[position, tag] / beta[position, tag] if beta[position, tag] else 0.0
