"""The settings of an audit or a triage."""

from dataclasses import dataclass

CHOICES = {
    "scorer": ("ridge", "barycenter", "manhattan", "network"),
    "word_forms": ("written", "stems", "lemmas"),
    "grouping": ("linkage", "kmeans"),
}


@dataclass(frozen=True)
class Method:
    """Plain values, fit for a form or a JSON field. The defaults are Intentloom's method; the rest is the thesis's."""

    scorer: str = "ridge"  # the other three work on the thesis's TF-IDF alone, and need no encoder
    remove_stop_words: bool = False
    word_forms: str = "written"
    # The thesis's two rules, for "barycenter" and "network"; 0 turns one off. "ridge" draws its own from the data.
    least_score: float = 0.25
    least_gap: float = 0.05
    budget: float | None = None  # the largest share of utterances to report, such as 0.01
    hidden_nodes: int | None = None  # of the network; by default, one per intent
    epochs: int = 1000
    learning_rate: float = 0.1
    grouping: str = "linkage"  # how triage forms its proposals
    clusters: int | None = None  # for "kmeans"; by default, at the elbow

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        for name in ("least_score", "least_gap"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1.")
        for name in ("budget", "learning_rate"):
            if (share := getattr(self, name)) is not None and not 0 < share <= 1:
                raise ValueError(f"{name} must be above 0 and at most 1.")
        for name in ("hidden_nodes", "epochs", "clusters"):
            if (count := getattr(self, name)) is not None and not (isinstance(count, int) and 1 <= count <= 10_000):
                raise ValueError(f"{name} must be a whole number from 1 to 10,000.")

    @property
    def needs_encoder(self) -> bool:
        return self.scorer == "ridge"
