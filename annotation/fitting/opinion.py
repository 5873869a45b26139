"""What the last triage made of the unlabelled utterances, kept for the refits that follow.

The engine puts every utterance in some intent, and cannot tell that one fits none. Triage can.
"""

import io
from dataclasses import dataclass, field, fields

import numpy as np

from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.labels import Roots
from annotation.models import File, Project

KIND = "triage"


def _none() -> np.ndarray:
    return np.empty(0, int)


@dataclass
class Opinion:
    ids: np.ndarray = field(default_factory=_none)
    intents: np.ndarray = field(default_factory=_none)  # of each id; 0 for none
    confidences: np.ndarray = field(default_factory=_none)  # in that intent, or in none
    known: np.ndarray = field(default_factory=_none)  # the intents that it chose among
    doubtful: np.ndarray = field(default_factory=_none)  # ids that it is unsure of
    proposed: np.ndarray = field(default_factory=_none)  # ids in proposals that nobody had rejected
    of_a_bot: np.ndarray = field(default_factory=lambda: np.array(False))  # whether it went by an imported training set

    def __post_init__(self) -> None:
        self.named: list[int] = []  # the intents that have a name now; not stored

    @classmethod
    def load(cls, project: Project) -> "Opinion":
        file = File.objects.newest(project, KIND)
        opinion = cls(**np.load(io.BytesIO(file.read()))) if file else cls()
        if opinion.of_a_bot:
            opinion.named = list(project.all_intents.exclude(name="").values_list("pk", flat=True))
        return opinion

    def store(self, run: Run) -> None:
        """Keep it, and ask for a refit, unless it is what refits already go by."""
        before = self.load(run.project)
        if all(np.array_equal(getattr(self, f.name), getattr(before, f.name)) for f in fields(self)):
            return
        content = io.BytesIO()
        np.savez(content, **{f.name: getattr(self, f.name) for f in fields(self)})
        File.objects.replace(run.project, KIND, content.getvalue(), step=run.step)
        with run.step():
            queue.request(run.project, "refit")

    def worth_asking(self) -> list[int]:
        return [*self.doubtful.tolist(), *self.proposed.tolist()]

    def ceilings(self, ids: np.ndarray, predicted: np.ndarray, roots: Roots) -> np.ndarray:
        """The most confidence that each utterance's predicted intent deserves. `ids` ascend.

        Triage has no say against a prediction that it is sure of too, nor on an intent that it did not know. But beside
        a bot's own intents, one that nobody has named is only where the engine put what fits none of them.
        """
        ceilings = np.ones(len(ids))
        _, rows, mine = np.intersect1d(ids, self.ids, assume_unique=True, return_indices=True)
        named, places = np.unique(self.intents[mine], return_inverse=True)
        said = np.array([roots.get(pk) or 0 for pk in named.tolist()], int)[places]
        confidence, guess = self.confidences[mine], predicted[rows]
        if_agreed = np.where(np.isin(self.ids[mine], self.doubtful), confidence, 1)
        ceiling = np.where(said == guess, if_agreed, np.minimum(1 - confidence, 0.5))
        judged = np.isin(guess, self.known) | (self.of_a_bot & ~np.isin(guess, self.named))
        ceilings[rows] = np.where(judged, ceiling, 1)
        return ceilings
