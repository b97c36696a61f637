"""Agglomerative clustering that never holds all the pairs.

The mean product over two clusters' members is the product of their means, so average linkage
needs one vector for each cluster. Only near neighbours are scored.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from kinlens.arrays import Floats, Ints

STRIPES = 24
ROWS_AT_ONCE = 1024
WIDEST_STRIPE = 8192


def near_pairs(vectors: Floats, rows: Ints, floor: float) -> tuple[Ints, Ints]:
    """For each of `rows`, its best match in each stripe of the vectors, if above `floor`.

    That is close to its nearest two dozen, at the cost of one `argmax`.
    """
    stripes = min(max(STRIPES, len(vectors) // WIDEST_STRIPE), len(vectors))
    found: list[tuple[Ints, Ints]] = [(rows[:0], rows[:0])]
    queries = vectors[rows]
    for stripe in range(stripes):
        members = np.ascontiguousarray(vectors[stripe::stripes].T)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            block = rows[start : start + ROWS_AT_ONCE]
            scores = queries[start : start + ROWS_AT_ONCE] @ members
            own = np.flatnonzero(block % stripes == stripe)
            scores[own, block[own] // stripes] = -np.inf
            best = scores.argmax(axis=1)
            close = scores[np.arange(len(block)), best] > floor
            found.append((block[close], best[close] * stripes + stripe))
    a, b = map(np.concatenate, zip(*found, strict=True))
    return a, b


class Clusters:
    """Items which start in the clusters `start` (numbered from 0, without gaps).

    A pair's score is lowered by the mean of their handicaps. Two clusters that have a mark in
    common never join.
    """

    def __init__(self, vectors: Floats, handicaps: Floats, start: Ints) -> None:
        count = int(start.max(initial=-1)) + 1
        self.start = start
        self.sizes = np.bincount(start)
        self.vectors = np.zeros((count, vectors.shape[1]), np.float32)
        shares = (1 / self.sizes[start]).astype(np.float32)
        np.add.at(self.vectors, start, vectors * shares[:, None])
        self.handicaps = np.bincount(start, shares * handicaps, count)
        self.marks: list[set[int]] = [set() for _ in range(count)]
        self._parent = np.arange(count)
        self._version = [0] * count

    def score(self, cluster: int, others: Ints) -> Floats:
        products = self.vectors[others] @ self.vectors[cluster]
        return products - (self.handicaps[others] + self.handicaps[cluster]) / 2

    def also_near(self) -> tuple[Ints, Ints]:
        """Pairs of clusters to score although their vectors are not near."""
        return np.empty(0, int), np.empty(0, int)

    def join(self, keep: int, other: int) -> None:
        self.sizes[keep] += self.sizes[other]
        share = self.sizes[other] / self.sizes[keep]
        for means in (self.vectors, self.handicaps):
            means[keep] += share * (means[other] - means[keep])
        self.marks[keep] |= self.marks[other]
        self.marks[other] = set()

    def agglomerate(self, threshold: float, floor: float, fresh: Ints | None = None) -> Ints:
        """Join the best pair while it scores over `threshold`, and give each item's cluster.

        Neighbours are sought for the clusters `fresh` (all, by default), down to a product of
        `floor`. They are sought again for clusters that grew: all the neighbours of one of a
        burst of shots are the other shots.
        """
        everyone = np.arange(len(self._parent))
        fresh = everyone if fresh is None else fresh
        while len(fresh):
            alive = np.flatnonzero(self._parent == everyone)
            a, b = near_pairs(self.vectors[alive], np.searchsorted(alive, fresh), floor)
            more_a, more_b = self.also_near()
            grown = self._join_along(np.r_[alive[a], more_a], np.r_[alive[b], more_b], threshold)
            fresh = np.unique(self._roots(np.array(grown, dtype=int)))
        return self._roots(self.start)

    def _roots(self, clusters: Ints) -> Ints:
        roots = self._parent[clusters]
        while ((above := self._parent[roots]) != roots).any():
            roots = above
        return roots

    def _join_along(self, a: Ints, b: Ints, threshold: float) -> Sequence[int]:
        sources, targets = np.r_[a, b], np.r_[b, a]
        order = np.argsort(sources, kind="stable")
        clusters, starts = np.unique(sources[order], return_index=True)
        near = dict(zip(clusters.tolist(), np.split(targets[order], starts[1:]), strict=False))
        heap: list[tuple[float, int, int, int, int]] = []
        version, grown = self._version, []

        def offer(cluster: int) -> None:
            others = np.unique(self._roots(near[cluster]))
            others = others[others != cluster]
            scores = self.score(cluster, others)
            while len(others) and scores[best := scores.argmax()] > threshold:
                other = int(others[best])
                if self.marks[cluster].isdisjoint(self.marks[other]):
                    entry = (-float(scores[best]), cluster, other, version[cluster], version[other])
                    heapq.heappush(heap, entry)
                    break
                others, scores = np.delete(others, best), np.delete(scores, best)
            near[cluster] = others

        for cluster in near:
            offer(cluster)
        while heap:
            _, cluster, other, seen, other_seen = heapq.heappop(heap)
            if version[cluster] != seen:
                continue
            if version[other] == other_seen:
                if self.sizes[other] > self.sizes[cluster]:
                    cluster, other = other, cluster
                self.join(cluster, other)
                self._parent[other] = cluster
                near[cluster] = np.concatenate([near[cluster], near.pop(other)])
                version[cluster] += 1
                version[other] += 1
                grown.append(cluster)
            offer(cluster)
        return grown
