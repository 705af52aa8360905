"""Each metric's counts: recall's numerator and denominator, then precision's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from .alignment import Aligned
from .assignment import best_matching

Counts = tuple[float, float, float, float]


@dataclass(frozen=True)
class Contingency:
    """The sizes of the entities on each side, and how many mentions each two share."""

    key_sizes: Sequence[int]
    response_sizes: Sequence[int]
    shared: Mapping[tuple[int, int], int]

    @classmethod
    def of(
        cls,
        key: Iterable[Hashable],
        response: Iterable[Hashable],
        matched: Iterable[tuple[Hashable, Hashable]],
    ) -> Contingency:
        """From the entity of each key mention, each response mention, and each matched pair."""
        sizes = Counter(key), Counter(response)
        rows, columns = ({entity: at for at, entity in enumerate(side)} for side in sizes)
        shared = Counter((rows[a], columns[b]) for a, b in matched)
        return cls(list(sizes[0].values()), list(sizes[1].values()), shared)


def _links(size: int) -> int:
    return size * (size - 1) // 2


def muc(table: Contingency) -> Counts:
    found = sum(table.shared.values()) - len(table.shared)
    key, response = table.key_sizes, table.response_sizes
    return found, sum(key) - len(key), found, sum(response) - len(response)


def bcub(table: Contingency) -> Counts:
    key, response, shared = table.key_sizes, table.response_sizes, table.shared.items()
    recall = sum(count * count / key[k] for (k, _), count in shared)
    precision = sum(count * count / response[r] for (_, r), count in shared)
    return recall, sum(key), precision, sum(response)


def ceafe(table: Contingency) -> Counts:
    key, response = table.key_sizes, table.response_sizes
    dice = {(k, r): 2 * count / (key[k] + response[r]) for (k, r), count in table.shared.items()}
    total = sum(dice[pair] for pair in best_matching(dice))
    return total, len(key), total, len(response)


def ceafm(table: Contingency) -> Counts:
    total = sum(table.shared[pair] for pair in best_matching(table.shared))
    return total, sum(table.key_sizes), total, sum(table.response_sizes)


def lea(table: Contingency) -> Counts:
    key, response = table.key_sizes, table.response_sizes
    recall = precision = 0.0
    for (k, r), count in table.shared.items():
        if count > 1:
            recall += key[k] * _links(count) / _links(key[k])
            precision += response[r] * _links(count) / _links(response[r])
        elif key[k] == response[r] == 1:  # a singleton has one link, to itself
            recall += 1
            precision += 1
    return recall, sum(key), precision, sum(response)


def coreference_links(table: Contingency) -> Counts:
    found = sum(map(_links, table.shared.values()))
    return found, sum(map(_links, table.key_sizes)), found, sum(map(_links, table.response_sizes))


def non_coreference_links(table: Contingency) -> Counts:
    rows, columns = Counter[int](), Counter[int]()
    for (k, r), count in table.shared.items():
        rows[k] += count
        columns[r] += count
    both, key_links, _, response_links = coreference_links(table)
    either = sum(map(_links, rows.values())) + sum(map(_links, columns.values())) - both
    found = _links(rows.total()) - either
    key_pairs, response_pairs = _links(sum(table.key_sizes)), _links(sum(table.response_sizes))
    return found, key_pairs - key_links, found, response_pairs - response_links


def mention_overlap(aligned: Aligned) -> Counts:
    """MOR: the words shared under the best one-to-one pairing, whatever the protocol's match."""
    key, response = (
        Counter(item.nodes for item in side) for side in (aligned.key, aligned.response)
    )
    same = key & response  # some best pairing always pairs identical mentions
    total = sum(map(len, same.elements()))
    covering = defaultdict(list)
    for at, nodes in enumerate((response - same).elements()):
        for node in nodes:
            covering[node].append(at)
    overlaps = Counter(
        (at, other)
        for at, nodes in enumerate((key - same).elements())
        for node in nodes
        for other in covering.get(node, ())
    )
    total += sum(overlaps[pair] for pair in best_matching(overlaps))
    return total, sum(map(len, key.elements())), total, sum(map(len, response.elements()))


def zero_anaphors(aligned: Aligned) -> Counts:
    """A zero is right if its response entity matches an earlier mention of its key entity."""
    if not any(item.zero for item in (*aligned.key, *aligned.response)):
        return 0, 0, 0, 0
    firsts = {item.entity: at for at, item in reversed(list(enumerate(aligned.response)))}
    anaphors = set(range(len(aligned.response))) - set(firsts.values())
    reached: dict[str, set[str]] = {}  # response entities that a key entity has met so far
    right = in_key = 0
    answered = {at for at in anaphors if aligned.response[at].zero}
    # The official scorer takes a zero in the same place before one matched by its dependencies.
    in_place = {item.nodes: at for at, item in enumerate(aligned.response) if item.zero}
    for at, item in enumerate(aligned.key):
        other = aligned.matches.get(at)
        if item.zero:
            other = in_place.get(item.nodes, other)
        if item.zero and item.entity in reached:
            in_key += 1
            if other is not None and other in anaphors:
                answered.add(other)
                right += aligned.response[other].entity in reached[item.entity]
        met = reached.setdefault(item.entity, set())
        if other is not None:
            met.add(aligned.response[other].entity)
    return right, in_key, right, len(answered)


ENTITY_METRICS = (muc, bcub, ceafe, ceafm, lea, coreference_links, non_coreference_links)
RELATIONS = ("bridging", "bridging_anaphors", "split")
COUNTED = (*(metric.__name__ for metric in ENTITY_METRICS), "mor", "zero", "mentions", *RELATIONS)
