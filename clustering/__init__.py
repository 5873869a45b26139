"""Texts to vectors, answers to groups, and groups to clusters and next questions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clustering.engine import InteractiveClustering

__all__ = ["InteractiveClustering"]


def __getattr__(name: str) -> type[InteractiveClustering]:
    # The engine loads numpy and scipy, which the web process does without.
    if name != "InteractiveClustering":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from clustering.engine import InteractiveClustering

    return InteractiveClustering
