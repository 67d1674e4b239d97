"""Clusters that hold together: average linkage on the probabilities that two records name the same thing."""

import heapq
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.distinct import Distinct, numbered
from homoglyph.linking.calibrated.duplicates import PairGraph
from homoglyph.linking.channel import Table
from homoglyph.linking.records import NONE, Clusters

Numbers = NDArray[np.int64]
_CERTAIN = 30.0  # log odds beyond which nothing changes
# A node is crowded when so many of its pairs have such log odds that its list of candidates was probably too short.
_CROWDED, _POSSIBLE, _UNLISTED = 15, -2.0, 0.01
_LAYERS = 4  # of equal rows from one source, as many as are offered to each similar record


def average_linkage(graph: PairGraph, weights: Table, sources: list[set[int]], threshold: float) -> Numbers:
    """Each node's cluster. Two clusters merge while their pairs' mean probability reaches `threshold`, best first.

    A pair counts for the product of its nodes' `weights`, and as 0 if it is not listed. But two crowded nodes may only
    have lacked room to list each other, so then it counts for little. Clusters that share a source never merge.
    """
    listed = np.bincount(np.append(graph.first, graph.second), np.tile(graph.odds > _POSSIBLE, 2), len(weights))
    weight, crowd = weights.tolist(), (weights * (listed >= _CROWDED) * (1 - _UNLISTED) ** 0.5).tolist()
    links = defaultdict[int, dict[int, Table]](dict)  # summed probabilities, and the weight of listed crowded pairs
    for a, b, chance in zip(graph.first.tolist(), graph.second.tolist(), _chances(graph).tolist(), strict=True):
        links[a][b] = links[b][a] = np.array([weight[a] * weight[b] * chance, crowd[a] * crowd[b]])

    def mean(a: int, b: int) -> float:
        return float(links[a][b][0] / (weight[a] * weight[b] - crowd[a] * crowd[b] + links[a][b][1]))

    queue = [(-mean(a, b), a, b) for a in links for b in links[a] if a < b]
    heapq.heapify(queue)
    parents = np.arange(len(weight))
    while queue and -queue[0][0] >= threshold:
        promised, a, b = heapq.heappop(queue)
        if b not in links[a] or not sources[a].isdisjoint(sources[b]):
            continue
        if mean(a, b) != -promised:
            heapq.heappush(queue, (-mean(a, b), a, b))
            continue
        a, b = (a, b) if len(links[a]) >= len(links[b]) else (b, a)
        parents[b], sources[a] = a, sources[a] | sources[b]
        weight[a], crowd[a] = weight[a] + weight[b], crowd[a] + crowd[b]
        del links[a][b], links[b][a]
        for other, link in links.pop(b).items():
            del links[other][b]
            links[a][other] = links[other][a] = links[a].get(other, 0) + link
            heapq.heappush(queue, (-mean(a, other), a, other))
    while (parents[parents] != parents).any():
        parents = parents[parents]
    return parents


def _chances(graph: PairGraph) -> Table:
    return 1 / (1 + np.exp(-graph.odds.clip(-_CERTAIN, _CERTAIN)))


def _weights(graph: PairGraph, sizes: Numbers) -> Table:
    """A reading that many others match speaks for its cluster, since two misreadings of it need not match each other.

    One that only stands between two others does not.
    """
    matches = np.bincount(np.append(graph.first, graph.second), np.tile(_chances(graph), 2), len(sizes))
    return sizes * (matches - 1).clip(min=1) ** 2


def _layers(table: Distinct, sources: Numbers | None) -> tuple[Numbers, Numbers]:
    """For each of `table.rows`, its node; and each node's record.

    A record's rows are one node, except that a source's second row with that record begins a second, and so on.
    """
    records = table.records[table.rows]
    if sources is None:
        return records, np.arange(len(table))
    labels = numbered(zip(records.tolist(), sources[table.rows].tolist(), strict=True))
    order = np.argsort(labels, kind="stable")
    layer = np.empty(len(labels), np.int64)
    layer[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    nodes, node = np.unique(records * len(records) + layer * (sources[table.rows] != NONE), return_inverse=True)
    return node, nodes // len(records)


def _between_layers(graph: PairGraph, records: Numbers) -> PairGraph:
    """The graph of records as one of nodes."""
    firsts, counts, parts = np.unique(records, return_index=True)[1], np.bincount(records), []
    for a, b in np.ndindex(_LAYERS, _LAYERS):
        kept = (a < counts[graph.first]) & (b < counts[graph.second])
        parts.append((firsts[graph.first[kept]] + a, firsts[graph.second[kept]] + b, graph.odds[kept]))
    return PairGraph(*map(np.concatenate, zip(*parts, strict=True)))


def _places(graph: PairGraph, owners: Numbers, sizes: Numbers, sources: list[set[int]]) -> tuple[Numbers, Table]:
    """For each node: the likeliest other in its cluster or NONE, and the probability that it is rightly placed."""
    here, there = np.append(graph.first, graph.second), np.append(graph.second, graph.first)
    odds, inside = np.exp(np.tile(graph.odds, 2).clip(max=_CERTAIN)), owners[here] == owners[there]
    # A match in another cluster is a rival, unless the two are from one source and so cannot be the same thing.
    free = np.array(
        [sources[a].isdisjoint(sources[b]) for a, b in zip(here.tolist(), there.tolist(), strict=True)], bool
    )
    support, against = (np.bincount(here, odds * part, len(sizes)) for part in (inside, ~inside & free))
    order, best = np.lexsort((-there, odds)), np.full(len(sizes), NONE)
    best[here[order][inside[order]]] = there[order][inside[order]]
    return best, np.where(best != NONE, support, 1 + against * (sizes > 1)) / (1 + support + against)


def cluster_rows(table: Distinct, graph: PairGraph, sources: Numbers | None, threshold: float) -> Clusters:
    """`sources` number each row's source, NONE for a blank. A blank row stands alone."""
    node, records = _layers(table, sources)
    graph, sizes, held = _between_layers(graph, records), np.bincount(node), [set[int]() for _ in records]
    for each, source in zip(node.tolist(), [] if sources is None else sources[table.rows].tolist(), strict=False):
        held[each].update({source} - {NONE})
    owners = average_linkage(graph, _weights(graph, sizes), list(held), threshold)
    best, chances = _places(graph, owners, sizes, held)

    count, rows = len(table.records), table.rows
    leads, firsts = np.full((2, len(sizes)), count)
    np.minimum.at(leads, node, rows)
    np.minimum.at(firsts, owners, leads)
    found, leading = Clusters(np.arange(count), np.full(count, NONE), np.ones(count)), rows == leads[node]
    found.first[rows] = firsts[owners[node]]
    found.joined[rows] = np.where(leading, np.append(leads, NONE)[best[node]], leads[node])
    found.joined[found.first == np.arange(count)] = NONE
    # Equal rows that one source lists more than once were dealt to their clusters by guess.
    guesses = np.where(sizes > 1, np.bincount(records)[records], 1)
    found.probability[rows] = np.where(leading, chances[node], 1) / guesses[node]
    return found
