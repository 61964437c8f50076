"""Estimate from binned weights where a node's best split is, and how sure that is.

For one feature and one cut, let c be the signed weight (positive minus negative) of the known
values up to the cut, S that of all its known values and T the node's whole weight. In exact
arithmetic the cut's error, with half the missing weight, is T/2 - |c - S/2|. So the best cut
has the largest *lead* |c - S/2|. Inside a bin, c stays between its value at the bin's start
minus the bin's negative weight, and that value plus its positive weight.

Why `tolerance` is enough. Let u = 2^-53, n the node's samples and B the bins. Adding k
non-negative doubles in any order errs by at most 1.01·k·u times their sum (k < 2^31), and an
addition never underflows.

1. A histogram built from samples errs, over all bins of one feature, by at most 1.01·n·u·T.
   One made by subtraction errs by its two operands' errors plus u·T of the parent. `drift`
   carries that bound.
2. An estimated lead, or bound on one, reads each bin once in c and once in S/2: 1.5·drift.
   It then takes at most 2B + n roundings for c, 2B halved ones for S/2 and three more, each
   of a number below T + drift. Together: under 2·drift + 1.01·(n + 3B + 3)·u·T.
3. The listing's own error for a cut, IPos + Ntot - INeg plus half the missing weight, has
   sums worth at most 2T and three more roundings: under 1.01·(2n + 3)·u·T.
4. Turning a lead into a gain uses the summed T/2 and four roundings: 1.01·(n/2 + 4)·u·T.

So the error that the listing computes is within `tolerance` = 2·drift + 4·(n + B + 4)·u·T of
T/2 minus the estimated lead. The last term, 2^-1070, covers halvings and products that
underflow. A cut whose lead is more than twice the tolerance below another's has the strictly
larger computed error, and can neither win nor tie.
"""

from typing import Any

import numpy as np
from numba import boolean, float64, int32, int64, uint32, uint64

from treeport.boost.presort import LANES, NEW_VALUE, SAMPLE
from treeport.compiled import kernel, reads, writes

ROUNDOFF = 2.0**-53


def tolerance(drift: float, samples: int, bins: int, weight: float) -> float:
    return 2 * drift + 4 * (samples + bins + 4) * ROUNDOFF * weight + 2.0**-1070


@kernel(reads(uint64, 2), reads(uint32), reads(float64), writes(float64, 2), int64, int64)
def fill(words: Any, rows: Any, signed: Any, histogram: Any, first: int, last: int) -> None:
    """Sum the weights of `rows` for blocks `first` to `last`: per bin, positive then negative."""
    width = uint64(histogram.shape[1])
    for block in range(first, last):
        cells = histogram[block * LANES : (block + 1) * LANES].reshape(-1)
        cells[:] = 0.0
        codes = words[block]
        for row in rows:
            word, weight = codes[row], abs(signed[row])
            cell = uint64(signed[row] < 0)
            for _ in range(LANES):
                cells[cell + uint64(2) * (word & uint64(255))] += weight
                word >>= uint64(8)
                cell += width


@kernel(float64, float64, float64, boolean)
def _bin_ceiling(offset: float, pos: float, neg: float, is_mixed: bool) -> float:
    """The largest lead that a cut in a bin can have; `offset` is c - S/2 at its start."""
    return max(offset + pos, neg - offset) if is_mixed else abs(offset + (pos - neg))


@kernel(reads(float64), int64)
def _first_offset(cells: Any, bins: int) -> float:
    signed_total = 0.0
    for code in range(bins):
        signed_total += cells[2 * code] - cells[2 * code + 1]
    return -signed_total / 2


@kernel(reads(float64, 2), reads(boolean, 2), writes(float64, 2), int64, int64)
def bound_leads(histogram: Any, mixed: Any, leads: Any, first: int, last: int) -> None:
    """Per feature: a lead that some cut reaches, in `leads[0]`, and one that none passes."""
    bins = mixed.shape[1]
    for feature in range(first * LANES, min(last * LANES, len(mixed))):
        cells, is_mixed = histogram[feature], mixed[feature]
        offset = _first_offset(cells, bins)
        floor = ceiling = 0.0
        for code in range(bins):
            pos, neg = cells[2 * code], cells[2 * code + 1]
            ceiling = max(ceiling, _bin_ceiling(offset, pos, neg, is_mixed[code]))
            offset += pos - neg
            floor = max(floor, abs(offset))
        leads[0, feature], leads[1, feature] = floor, ceiling


@kernel(
    *(reads(uint32, 2), reads(int32, 2), reads(boolean, 2)),
    *(reads(float64, 2), reads(float64), reads(boolean), reads(float64), float64, float64),
)
def search_bins(
    order: Any,
    edges: Any,
    mixed: Any,
    histogram: Any,
    ceilings: Any,
    member: Any,
    signed: Any,
    floor: float,
    margin: float,
) -> tuple[float, bool, int, Any]:
    """Walk the samples of only those bins that can hold the best cut.

    Returns the best lead, whether that cut wins by more than `margin`, the position in `order`
    of the first member with the value below it, and the features that come within `margin`.
    """
    bins = mixed.shape[1]
    leads = np.full(len(order), -np.inf)
    best, runner_up, best_position = -np.inf, -np.inf, -1
    for feature in range(len(order)):
        if ceilings[feature] < floor - margin:
            continue
        cells, entries = histogram[feature], order[feature]
        offset = _first_offset(cells, bins)
        for code in range(bins):
            pos, neg = cells[2 * code], cells[2 * code + 1]
            if _bin_ceiling(offset, pos, neg, mixed[feature, code]) >= floor - margin:
                running, start, stop = offset, -1, edges[feature, code + 1]
                for position in range(edges[feature, code], stop):
                    sample = entries[position] & SAMPLE
                    if member[sample]:
                        running += signed[sample]
                        start = position if start < 0 else start
                    if start >= 0 and (position + 1 == stop or entries[position + 1] >= NEW_VALUE):
                        lead = abs(running)
                        leads[feature] = max(leads[feature], lead)
                        runner_up = max(runner_up, min(lead, best))
                        if lead > best:
                            best, best_position, floor = lead, start, max(floor, lead)
                        start = -1
            offset += pos - neg
    return best, runner_up < best - margin, best_position, np.flatnonzero(leads >= best - margin)
