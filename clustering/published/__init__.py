"""The methods of Schild et al. 2022, "Iterative and semi-supervised design of chatbots using interactive clustering".

`Method` and the tuples of choices load no numeric library; `PublishedClustering` does, when first asked for.
"""

from typing import TYPE_CHECKING

from .method import CLUSTERINGS, PREPROCESSINGS, SAMPLINGS, VECTORS, Method

if TYPE_CHECKING:
    from .loop import PublishedClustering

__all__ = ["CLUSTERINGS", "PREPROCESSINGS", "SAMPLINGS", "VECTORS", "Method", "PublishedClustering"]


def __getattr__(name: str) -> object:
    if name != "PublishedClustering":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .loop import PublishedClustering

    return PublishedClustering
