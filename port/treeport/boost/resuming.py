"""What one resumed call leaves for the next: users resume a round at a time, to draw curves."""

import weakref
from typing import Any

import numpy as np

from treeport.arguments import Floats
from treeport.boost.nodes import Node
from treeport.boost.packing import Packed
from treeport.boost.presort import Presorted


class Kept:
    """The sorted data, and the last committee that was scored on it."""

    def __init__(self, data: Floats) -> None:
        self.index = Presorted(data)
        self._scored = Packed(), np.zeros(0), np.zeros(data.shape[1])

    def classify(self, packed: Packed, learners: list[Node], weights: Floats) -> Floats:
        """`Classify`, going on from the last scores if this committee continues that one."""
        earlier, earlier_weights, scores = self._scored
        known = len(earlier_weights)
        if not (earlier.is_start_of(learners) and np.array_equal(weights[:known], earlier_weights)):
            known, scores = 0, np.zeros_like(scores)
        rest = Packed(learners[known:]) if known else packed
        scores = rest.scores(weights[known:], self.index.data, start=scores)
        self._scored = packed, weights.copy(), scores
        return scores.copy()


_last: dict[str, tuple[Any, Kept]] = {}


def kept_for(data: Floats, given: object) -> Kept:
    """The last call's, if its data had the same bits.

    It holds a private copy to compare with, since the caller may change the array `given` in
    place, and is dropped with that array.
    """
    if not isinstance(given, np.ndarray):
        return Kept(data)
    _, kept = _last.get("call", (None, None))
    if kept is None or not np.array_equal(kept.index.data.view(np.uint64), data.view(np.uint64)):
        kept = Kept(data.copy(order="K"))
    owner = given.base if isinstance(given.base, np.ndarray) else given
    _last["call"] = weakref.ref(owner, lambda _: _last.clear()), kept
    return kept
