"""One setting of the published method, and whether it can run."""

from dataclasses import dataclass

from clustering.language import MissingPipeline, load_pipeline

PREPROCESSINGS = ("none", "simple", "lemmatised", "filtered")
VECTORS = ("tfidf", "spacy", "encoder")
SAMPLINGS = ("random", "random-in-same", "closest-in-different", "farthest-in-same")
CLUSTERINGS = ("kmeans", "single", "complete", "average", "ward", "spectral")
FACTORS = {"preprocessing": PREPROCESSINGS, "vectors": VECTORS, "sampling": SAMPLINGS, "clustering": CLUSTERINGS}

RANKED_SAMPLINGS = ("closest-in-different", "farthest-in-same")
# The ranked samplers and every clustering but k-means hold all pairwise distances: 100 MB a copy at this size.
MOST_PAIRWISE_ROWS = 5_000
# k-means holds a dense centre, and a distance from every row, for each cluster.
MOST_CLUSTERS = 500
MOST_BATCH = 10_000


@dataclass(frozen=True)
class Method:
    """The defaults follow the paper's advice: simple preprocessing, TF-IDF, pairs at the borders and COP k-means."""

    preprocessing: str = "simple"
    vectors: str = "tfidf"
    sampling: str = "closest-in-different"
    clustering: str = "kmeans"
    clusters: int = 10
    batch: int = 50  # the most pairs that are drawn from one clustering

    def __post_init__(self) -> None:
        for factor, choices in FACTORS.items():
            if (level := getattr(self, factor)) not in choices:
                raise ValueError(f"Unknown {factor} {level!r}. Choose from: {', '.join(choices)}.")
        for name, value, least, most in (
            ("number of clusters", self.clusters, 2, MOST_CLUSTERS),
            ("batch size", self.batch, 1, MOST_BATCH),
        ):
            if type(value) is not int or not least <= value <= most:
                raise ValueError(f"The {name} must be a whole number from {least} to {most:,}, not {value!r}.")

    def check(self, rows: int, language: str) -> None:
        """Raise a ValueError that says what would work, if this method cannot run on so many texts in this language."""
        pairwise = [f'"{self.clustering}" clustering'] * (self.clustering != "kmeans")
        pairwise += [f'"{self.sampling}" sampling'] * (self.sampling in RANKED_SAMPLINGS)
        if pairwise and rows > MOST_PAIRWISE_ROWS:
            raise ValueError(
                f"With {' and '.join(pairwise)}, every utterance is compared with every other, which is limited to "
                f"{MOST_PAIRWISE_ROWS:,} utterances; there are {rows:,}. At this size, use the default engine, "
                'or "kmeans" clustering with "random" or "random-in-same" sampling.'
            )
        if self.vectors == "spacy" or self.preprocessing in ("lemmatised", "filtered"):
            instead = 'Preprocessing "none" or "simple" with vectors "tfidf" or "encoder" needs no pipeline.'
            try:
                pipeline = load_pipeline(language)
            except MissingPipeline as error:
                raise ValueError(f"{error}\n{instead}") from error
            if self.vectors == "spacy" and not len(pipeline.vocab.vectors):
                name = f"{pipeline.lang}_{pipeline.meta['name']}"
                raise ValueError(
                    f"spaCy's pipeline {name} has no word vectors. Install one that has with: "
                    f"python -m spacy download {name.removesuffix('_sm')}_md\n{instead}"
                )
