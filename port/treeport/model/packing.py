"""A list of learners as flat arrays, and the kernel that scores samples with them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treeport.arguments import Floats
from treeport.compiled import expect_steps, kernel, read_only
from treeport.model.nodes import Condition, Node, conditions, lineage
from treeport.threads import in_parallel

_TILE = 256  # samples scored together, so that their features stay in the cache


class Packed:
    """Learners' conditions, with a snapshot that tells whether the learners were edited since."""

    def __init__(self, learners: Sequence[Node] = (), earlier: "Packed | None" = None) -> None:
        """`learners` continue those of `earlier`."""
        self._snapshot: list[Node] = [*(earlier._snapshot if earlier else [])]
        added: list[Condition] = []
        counts: list[int] = []
        for learner in learners:
            own = conditions(learner)
            added += own
            counts.append(len(own))
            self._snapshot.append(_snapshot(learner))
        table = np.array(added, dtype=float).reshape(-1, 3)
        if earlier:
            table = np.concatenate([earlier.conditions, table])
            counts = earlier.counts.tolist() + counts
        self._hold(table, np.array(counts, dtype=np.int64))

    @classmethod
    def of_conditions(cls, conditions: Floats, counts: NDArray[np.int64]) -> "Packed":
        """From rows of dim, threshold and side, and how many of them each learner has."""
        packed = cls.__new__(cls)
        packed._snapshot = [{"no learner": "equals this"}]
        packed._hold(np.array(conditions, float).reshape(-1, 3), np.array(counts, np.int64))
        return packed

    def _hold(self, conditions: Floats, counts: NDArray[np.int64]) -> None:
        self.conditions, self.counts = conditions, counts
        dims, thresholds, sides = conditions.T
        self.highest_dim = int(dims.max(initial=0))
        features, self._slots = np.unique(np.minimum(dims, 2.0**62), return_inverse=True)
        self._features = features.astype(np.int64) - 1
        self._sides = sides.copy()
        self._limits = sides * thresholds  # x < t is -x > -t, so one comparison serves both
        with np.errstate(over="ignore"):
            lowered = np.nextafter(self._limits, -np.inf)
        self._inclusive_limits = np.where(sides < 0, lowered, self._limits)

    def is_start_of(self, learners: list[Node]) -> bool:
        """Whether `learners` begin with the packed ones, unedited."""
        try:
            return learners[: len(self._snapshot)] == self._snapshot
        except (ValueError, RecursionError):  # Fields that are arrays, or a very deep tree.
            return False

    def extended(self, learners: list[Node]) -> "Packed":
        """The packing of `learners`, of which this is the start."""
        added = learners[len(self._snapshot) :]
        return Packed(added, self) if added else self

    def scores(
        self, weights: Floats, data: Floats, inclusive: bool = False, start: Floats | None = None
    ) -> Floats:
        scores = np.zeros(data.shape[1]) if start is None else start.copy()
        limits = self._inclusive_limits if inclusive else self._limits

        def score_some(first: int, last: int) -> None:
            _add_scores(
                self._features, self.counts, self._slots, self._sides, limits,
                weights, read_only(data[:, first:last]), scores[first:last],
            )  # fmt: skip

        expect_steps(len(scores) * len(self.counts))
        in_parallel(score_some, len(scores), len(scores) * len(limits) // 4)
        return scores


def _snapshot(learner: Node) -> Node:
    """A copy that no edit reaches. An array can change in place, so it is made to equal nothing."""
    copy: Node = {}
    for node in reversed(list(lineage(learner))):
        fields = {
            field: object() if isinstance(value, np.ndarray | list) else value
            for field, value in node.items()
        }
        copy = {**fields, "parent": copy} if copy else fields
    return copy


@kernel(allocates=True)
def _add_scores(
    features: NDArray[np.int64],
    counts: NDArray[np.int64],
    slots: NDArray[np.int64],
    sides: Floats,
    limits: Floats,
    weights: Floats,
    data: Floats,
    scores: Floats,
) -> None:
    width = min(_TILE, len(scores))
    tile, gate = np.empty((len(features), width)), np.empty(width)
    gate[:] = 1.0
    for start in range(0, len(scores), _TILE):
        size = min(_TILE, len(scores) - start)
        for slot in range(len(features)):
            for i in range(size):
                tile[slot, i] = data[features[slot], start + i]
        totals = scores[start : start + size]
        first = 0
        for learner in range(len(counts)):
            weight, end = weights[learner], first + counts[learner]
            if end == first:
                for i in range(size):
                    totals[i] = totals[i] + weight
                continue
            # One pass tests three conditions, which is all that most leaves have.
            for deep in range(first + 3, end):
                for i in range(size):
                    gate[i] *= sides[deep] * tile[slots[deep], i] > limits[deep]
            a, b, c = first, min(first + 1, end - 1), min(first + 2, end - 1)
            slot_a, side_a, limit_a = slots[a], sides[a], limits[a]
            slot_b, side_b, limit_b = slots[b], sides[b], limits[b]
            slot_c, side_c, limit_c = slots[c], sides[c], limits[c]
            for i in range(size):
                is_inside = side_a * tile[slot_a, i] > limit_a
                is_inside &= side_b * tile[slot_b, i] > limit_b
                is_inside &= side_c * tile[slot_c, i] > limit_c
                totals[i] = totals[i] + (weight if is_inside else 0.0) * gate[i]
            if end > first + 3:
                gate[:] = 1.0
            first = end
