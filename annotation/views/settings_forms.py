"""The forms of the Settings screen. Each shows some of a project's settings, and gives them back as `values()`."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotation.languages import language_choices
from annotation.models import Project
from annotation.projects import MAX_GUIDELINES_CHARACTERS
from clustering import published
from reclassify import Method as AuditMethod
from reclassify.method import CHOICES

LABELS = {
    "none": _("None"),
    "simple": _("Simple"),
    "lemmatised": _("Lemmatised (spaCy)"),
    "filtered": _("Filtered by dependency depth (spaCy)"),
    "tfidf": _("TF-IDF"),
    "spacy": _("spaCy's word vectors"),
    "encoder": _("The sentence model"),
    "random": _("Random"),
    "random-in-same": _("Random, in the same cluster"),
    "closest-in-different": _("Closest, in different clusters"),
    "farthest-in-same": _("Farthest, in the same cluster"),
    "single": _("Hierarchical, single linkage"),
    "complete": _("Hierarchical, complete linkage"),
    "average": _("Hierarchical, average linkage"),
    "ward": _("Hierarchical, Ward's linkage"),
    "spectral": _("SPEC spectral"),
    "ridge": _("Intentloom's (recommended)"),
    "barycenter": _("Barycenter, by cosine"),
    "manhattan": _("Barycenter, by Manhattan distance"),
    "network": _("Network with one hidden layer"),
    "written": _("As written"),
    "stems": _("Stems"),
    "lemmas": _("Lemmas (spaCy)"),
    "linkage": _("Intentloom's (recommended)"),
}


def _choice(label: Any, names: tuple[str, ...], **labels: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[(name, (LABELS | labels)[name]) for name in names])


class Percent(forms.FloatField):
    """A share, typed from 0 to 100."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def clean(self, value: Any) -> float | None:
        number = super().clean(value)
        return None if number is None else number / 100

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:g}" if isinstance(value, int | float) else value


class Section(forms.Form):
    def __init__(self, project: Project, user: User, posted: QueryDict | None = None) -> None:
        self.project, self.user = project, user
        super().__init__(posted, initial=self.stored(), label_suffix="")

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self.project, name) for name in self.base_fields}

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class General(Section):
    name = forms.CharField(label=_("Project name"), max_length=200, widget=forms.TextInput({"dir": "auto"}))
    language = forms.ChoiceField(label=_("Language of the messages"), choices=language_choices)
    guidelines = forms.CharField(
        label=_("Guidelines"),
        help_text=_("When do two messages get the same answer? Experts read this by pressing G while they answer."),
        required=False,
        max_length=MAX_GUIDELINES_CHARACTERS,
        widget=forms.Textarea(
            {
                "dir": "auto",
                "rows": 7,
                "placeholder": _("For example: a lost card and a stolen card get the same answer."),
            }
        ),
    )
    second_opinion = Percent(
        label=_("Second opinions, in % of the pairs"),
        help_text=_("These pairs also go to a second expert, who does not see the first answer."),
    )


class Comparing(Section):
    words_only = forms.TypedChoiceField(
        label=_("Compare utterances"),
        choices=[
            (False, _("By meaning, with a sentence model (recommended)")),
            (True, _("By words only: no download, but about twice the answers")),
        ],
        coerce="True".__eq__,
        widget=forms.RadioSelect,
    )
    encoder = forms.CharField(
        label=_("Sentence model"),
        help_text=_("A name on the Hugging Face hub, or a folder on the server. Empty means the language's default."),
        required=False,
        max_length=500,
    )

    def __init__(self, project: Project, user: User, posted: QueryDict | None = None) -> None:
        super().__init__(project, user, posted)
        if not user.is_superuser:
            del self.fields["encoder"]


class Clustering(Section):
    engine = forms.ChoiceField(
        label=_("Choose the pairs and form the intents with"),
        choices=[
            ("default", _("Intentloom's engine (recommended)")),
            ("published", _("A published method (Schild et al. 2022)")),
        ],
        widget=forms.RadioSelect,
    )
    preprocessing = _choice(_("Preprocessing"), published.PREPROCESSINGS)
    vectors = _choice(_("Vectors"), published.VECTORS)
    sampling = _choice(_("Sampling of pairs"), published.SAMPLINGS)
    clustering = _choice(_("Clustering"), published.CLUSTERINGS, kmeans=_("COP k-means"))
    clusters = forms.IntegerField(label=_("Number of clusters"))
    batch = forms.IntegerField(label=_("Most pairs from one clustering"))

    def stored(self) -> dict[str, Any]:
        engine = "published" if self.project.method else "default"
        return asdict(published.Method()) | self.project.method | {"engine": engine}

    def values(self) -> dict[str, Any]:
        method = dict(self.cleaned_data)
        return {"method": method if method.pop("engine") == "published" else {}}


class Auditing(Section):
    scorer = _choice(_("Scoring"), CHOICES["scorer"])
    word_forms = _choice(_("Word forms"), CHOICES["word_forms"])
    budget = Percent(label=_("Review at most, in % of the labels"), required=False)
    least_score = Percent(label=_("Doubt a best score under, in %"))
    least_gap = Percent(label=_("Doubt the first two within, in %"))
    hidden_nodes = forms.IntegerField(label=_("Hidden nodes"), required=False)
    epochs = forms.IntegerField(label=_("Epochs"))
    learning_rate = forms.FloatField(label=_("Learning rate"))
    grouping = _choice(_("Grouping of new intents"), CHOICES["grouping"], kmeans=_("k-means"))
    clusters = forms.IntegerField(label=_("Number of clusters"), required=False)
    remove_stop_words = forms.BooleanField(label=_("Remove stop words"), required=False)

    budget.widget.attrs["placeholder"] = _("No limit")
    hidden_nodes.widget.attrs["placeholder"] = _("One per intent")
    clusters.widget.attrs["placeholder"] = _("At the elbow")
    prefix = "audit"

    def stored(self) -> dict[str, Any]:
        return asdict(AuditMethod()) | self.project.audit_method

    def values(self) -> dict[str, Any]:
        return {"audit_method": self.cleaned_data}
