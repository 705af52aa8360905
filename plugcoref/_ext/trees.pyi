from collections.abc import Callable, Collection, Sequence

def read_phrases(
    bits: list[tuple[tuple[str, ...], int]],
    tags: Sequence[str],
    production: Callable[..., tuple[int, tuple[str, ...], bool, bool, str]],
    heads: list[int],
    deprels: list[str],
    root: int,
) -> list[tuple[str, int, int, int, bool]]: ...
def children_of(heads: list[int]) -> list[list[int]]: ...
def first_dependents(
    children: list[list[int]], relations: list[str], nodes: list[int]
) -> list[dict[str, int]]: ...
def extents(
    heads: list[int], children: list[list[int]], empty: Collection[int]
) -> tuple[list[int], list[int]]: ...
