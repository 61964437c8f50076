"""Sort and bin every feature, once per fit."""

from typing import Any

import numpy as np
from numba import boolean, float64, int32, int64, uint8, uint32, uint64

from treeport.arguments import Floats
from treeport.compiled import kernel, reads, writes
from treeport.threads import in_parallel

LANES = 8  # features whose bin codes share one 64-bit word
NEW_VALUE = 1 << 31  # set in an entry of `order` whose value differs from the one before
SAMPLE = NEW_VALUE - 1  # the rest of the entry

_SAMPLES_PER_BIN = 40  # Finer bins prune more, but on wide data reading them costs more still.
_KEYS_AT_ONCE = 1 << 17


class Presorted:
    """The D×N `data` and what the split search needs to know of its order.

    order   D×N: each feature's samples by value, stably, with the missing last
    edges   D×(bins + 1): where each bin starts in `order`; the last counts the known values
    mixed   D×bins: whether a bin holds several values. Equal values always share a bin
    codes   blocks×N×LANES: each sample's bin, or `bins` if its value is missing
    """

    def __init__(self, data: Floats) -> None:
        self.data = data
        self.features, self.samples = data.shape
        self.blocks = -(-self.features // LANES)
        self.bins = min(255, max(2, self.samples // _SAMPLES_PER_BIN))
        self.order = np.empty(data.shape, np.uint32)
        self.edges = np.empty((self.features, self.bins + 1), np.int32)
        self.mixed = np.zeros((self.features, self.bins), np.bool_)
        self.codes = np.empty((self.blocks, self.samples, LANES), np.uint8)
        self.words = self.codes.view(np.uint64)[:, :, 0]
        in_parallel(self._sort_blocks, self.blocks, 8 * data.size)

        known = self.edges[:, -1]
        self.has_missing = bool((known < self.samples).any())
        features = np.arange(self.features)
        extremes = self.order[features, [np.zeros_like(known), known - 1]] & SAMPLE
        self.has_infinite = bool(np.isinf(data[features, extremes]).any())

    def _sort_blocks(self, first: int, last: int) -> None:
        step = max(1, _KEYS_AT_ONCE // (LANES * self.samples))
        index_bits = self.samples.bit_length()
        all_keys = np.empty((min(step * LANES, self.features), self.samples), np.uint64)
        for block in range(first, last, step):
            blocks = slice(block, min(block + step, last))
            part = slice(blocks.start * LANES, blocks.stop * LANES)
            data = self.data[part]
            keys = all_keys[: len(data)]
            _make_keys(data, index_bits, keys)
            keys.sort()
            _finish_order(data, keys, index_bits, self.order[part], self.edges[part])
            _assign_bins(self.order[part], self.edges[part], self.mixed[part], self.codes[blocks])


@kernel(reads(float64, 2, "A"), int64, writes(uint64, 2))
def _make_keys(data: Any, index_bits: int, keys: Any) -> None:
    """Integers that sort as the values do, with the sample's number in their lowest bits.

    Sorting these is several times faster than a stable argsort. Values that differ only in the
    overwritten bits are put right by `_finish_order`.
    """
    high = ~uint64(0) << uint64(index_bits)
    sign = uint64(1) << uint64(63)
    for start in range(0, data.shape[1], 256):  # Tiles suit either memory order.
        for feature in range(data.shape[0]):
            for sample in range(start, min(start + 256, data.shape[1])):
                value = data[feature, sample] + 0.0  # -0 sorts as 0
                bits = np.float64(value).view(np.uint64)
                key = bits ^ (uint64(int64(bits) >> 63) | sign) if value == value else high
                keys[feature, sample] = key & high | uint64(sample)


@kernel(reads(float64, 1, "A"), writes(uint32))
def _order_close_values(feature: Any, run: Any) -> None:
    """Sort a run of samples whose keys tie, and flag each new value."""
    first = feature[run[0] & SAMPLE]
    for entry in run[1:]:
        if feature[entry & SAMPLE] != first:
            break
    else:
        return
    samples = run & SAMPLE
    samples = samples[np.argsort(feature[samples], kind="mergesort")]
    for i, sample in enumerate(samples):
        is_new = i == 0 or feature[sample] != feature[samples[i - 1]]
        run[i] = sample | NEW_VALUE * is_new


@kernel(reads(float64, 2, "A"), reads(uint64, 2), int64, writes(uint32, 2), writes(int32, 2))
def _finish_order(data: Any, keys: Any, index_bits: int, order: Any, edges: Any) -> None:
    shift = uint64(index_bits)
    low = (uint64(1) << shift) - uint64(1)
    for feature in range(len(keys)):
        own, entries = keys[feature], order[feature]
        known = len(own)
        while known and own[known - 1] >= ~low:
            known -= 1
            entries[known] = own[known] & low
        edges[feature, -1] = known
        start = 0
        while start < known:
            entries[start] = own[start] & low | uint64(NEW_VALUE)
            stop = start + 1
            while stop < known and own[stop] >> shift == own[start] >> shift:
                entries[stop] = own[stop] & low
                stop += 1
            if stop > start + 1:
                _order_close_values(data[feature], entries[start:stop])
            start = stop


@kernel(reads(uint32, 2), writes(int32, 2), writes(boolean, 2), writes(uint8, 3))
def _assign_bins(order: Any, edges: Any, mixed: Any, codes: Any) -> None:
    """Quantile bins, each edge moved to the nearest change of value."""
    bins, samples = mixed.shape[1], order.shape[1]
    lanes = np.zeros((LANES, samples), np.uint8)
    for feature in range(len(order)):
        entries, lane, known = order[feature], lanes[feature % LANES], edges[feature, bins]
        start = before = after = 0
        for code in range(bins):
            edges[feature, code] = start
            quantile = known * (code + 1) // bins
            if quantile > after:
                before = after = quantile
                while after < known and entries[after] < NEW_VALUE:
                    after += 1
                while before < known and entries[before] < NEW_VALUE:
                    before -= 1
            stop = before if quantile - before < after - quantile else after
            values = 0
            for position in range(start, stop):
                lane[entries[position] & SAMPLE] = code
                values += entries[position] >> 31
            mixed[feature, code] = values > 1
            start = stop
        for position in range(known, samples):
            lane[entries[position]] = bins
        if feature % LANES == LANES - 1 or feature == len(order) - 1:
            block = codes[feature // LANES]
            for sample in range(samples):
                for i in range(LANES):
                    block[sample, i] = lanes[i, sample]
