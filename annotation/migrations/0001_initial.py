import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="File",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("name", models.TextField(blank=True)),
                ("media_type", models.CharField(blank=True, max_length=100)),
                ("size", models.BigIntegerField(help_text="Null until every chunk is stored.", null=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("language", models.CharField(default="en", max_length=8, verbose_name="language")),
                ("guidelines", models.TextField(blank=True, verbose_name="guidelines")),
                (
                    "second_opinion",
                    models.FloatField(default=0.05, help_text="The share of pairs that a second expert answers too."),
                ),
                (
                    "encoder",
                    models.CharField(
                        blank=True, help_text="A model's name or folder; blank for the default.", max_length=500
                    ),
                ),
                ("words_only", models.BooleanField(default=False)),
                (
                    "method",
                    models.JSONField(
                        blank=True, default=dict, help_text="A published method; empty for the default engine."
                    ),
                ),
                ("audit_method", models.JSONField(blank=True, default=dict)),
                ("archived", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_utterance", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("fitted_answer", models.BigIntegerField(default=0)),
                ("fitted_job", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Utterance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of the imported text, less case, spacing and markup.", max_length=32
                    ),
                ),
                ("text", models.TextField()),
                ("folded", models.TextField()),
                ("corrected", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "In use"),
                            ("junk", "Junk"),
                            ("out_of_scope", "Out of scope"),
                            ("removed", "Import undone"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("decision", "Confirmed"),
                            ("import", "Imported"),
                            ("answers", "From answers"),
                            ("prediction", "Predicted"),
                        ],
                        max_length=10,
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                (
                    "group",
                    models.BigIntegerField(
                        help_text="The first utterance that the last refit knew it was tied to.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("queues", models.JSONField(default=list)),
                ("seen", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="annotation.file"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("format", models.CharField(max_length=40)),
                ("trusted", models.BooleanField(help_text="Whether its labels are people's, and not a bot's guesses.")),
                ("out_of_scope", models.JSONField(default=list, help_text="The labels that mean out of scope.")),
                (
                    "kept",
                    models.JSONField(
                        default=dict, help_text="Parts of the file that go back into exports to its platform."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Not finished"), ("done", "Imported"), ("undone", "Undone")],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("report", models.JSONField(default=dict)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(
                        choices=[("same", "Same"), ("different", "Different"), ("skip", "Not sure")], max_length=9
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                ("flagged", models.BooleanField(default=False)),
                (
                    "blind",
                    models.BooleanField(default=False, help_text="A second opinion, given without seeing the first."),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.import",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Intent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("colour", models.IntegerField(default=0)),
                ("name", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                (
                    "examples",
                    models.JSONField(default=list, help_text="The utterances that were on screen when it was named."),
                ),
                ("deleted", models.BooleanField(default=False)),
                ("suggested_name", models.TextField(blank=True)),
                ("keywords", models.JSONField(default=list)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.intent",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="all_intents", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Declaration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="declarations", to="annotation.import"
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="declarations", to="annotation.intent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("name", "Named"),
                            ("describe", "Described"),
                            ("create", "Created"),
                            ("split", "Split"),
                            ("merge", "Merged"),
                            ("delete", "Deleted"),
                            ("move", "Moved"),
                            ("confirm", "Confirmed"),
                            ("set_aside", "Set aside"),
                            ("restore", "Brought back"),
                            ("correct", "Corrected"),
                            ("overrule", "Set an answer aside"),
                            ("reject", "Rejected a finding"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("examples", models.JSONField(default=list)),
                ("target_examples", models.JSONField(default=list)),
                (
                    "superseded",
                    models.JSONField(
                        default=list, help_text="The earlier answers that it goes against; they count as skips."
                    ),
                ),
                ("findings", models.JSONField(default=list, help_text="The keys of the findings that it settles.")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "answer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="overrulings",
                        to="annotation.answer",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "withdrawn_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="annotation.intent",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.intent"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                (
                    "shared",
                    models.BooleanField(
                        default=False, help_text="One waiting job serves everyone who asks for this kind."
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=9,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.IntegerField(default=0)),
                ("claim", models.UUIDField(help_text="Names the one run that may write.", null=True)),
                ("lease", models.DateTimeField(null=True)),
                ("sent", models.DateTimeField(null=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.file"
                    ),
                ),
                (
                    "waits_for",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("role", models.IntegerField(choices=[(1, "Viewer"), (2, "Expert"), (3, "Admin")])),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="annotation.project"
            ),
        ),
        migrations.AddField(
            model_name="file",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="files", to="annotation.project"
            ),
        ),
        migrations.CreateModel(
            name="Synonym",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entity", models.TextField(blank=True)),
                ("value", models.TextField()),
                ("synonyms", models.JSONField(default=list)),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="synonyms",
                        to="annotation.import",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="synonyms", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "utterance",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="annotation.utterance",
                    ),
                ),
                ("encoder", models.CharField(max_length=500)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="utterance",
            name="intent",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="utterances",
                to="annotation.intent",
            ),
        ),
        migrations.AddField(
            model_name="utterance",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="all_utterances", to="annotation.project"
            ),
        ),
        migrations.CreateModel(
            name="SourceRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("text", models.TextField()),
                ("label", models.TextField(help_text="As written, trusted or not.", null=True)),
                ("spans", models.JSONField(null=True)),
                ("columns", models.JSONField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "In use"),
                            ("junk", "Junk"),
                            ("out_of_scope", "Out of scope"),
                            ("removed", "Import undone"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="annotation.import"
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.intent",
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="annotation.utterance"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("excluded", models.BooleanField(default=False, help_text="It does not belong in the intent.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "In use"),
                            ("junk", "Junk"),
                            ("out_of_scope", "Out of scope"),
                            ("removed", "Import undone"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="placements", to="annotation.decision"
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.intent"
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placements",
                        to="annotation.utterance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.IntegerField(default=0)),
                (
                    "recheck",
                    models.BooleanField(default=False, help_text="Asked although its answer follows from others."),
                ),
                (
                    "blind",
                    models.BooleanField(
                        default=False, help_text="Answered once already, and waiting for a second expert."
                    ),
                ),
                (
                    "apart",
                    models.JSONField(
                        default=list, help_text="Groups in the queue known to differ from this pair's groups."
                    ),
                ),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pairs", to="annotation.project"
                    ),
                ),
                (
                    "left",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.utterance",
                    ),
                ),
                (
                    "right",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.utterance"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="intent",
            name="typical",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.utterance"
            ),
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("key", models.CharField(help_text="The same whenever the same thing is found again.", max_length=100)),
                ("settled", models.BooleanField(default=False, help_text="Whether a standing decision names its key.")),
                ("score", models.FloatField(default=1)),
                ("details", models.JSONField(default=dict)),
                (
                    "answer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="annotation.answer",
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.intent"
                    ),
                ),
                (
                    "suggestion",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.intent"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="findings", to="annotation.project"
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="annotation.utterance",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="utterance",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="corrections",
                to="annotation.utterance",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="left",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.utterance"
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="right",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.utterance"
            ),
        ),
        migrations.CreateModel(
            name="Progress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("answers", models.IntegerField()),
                ("intents", models.IntegerField()),
                ("accuracy", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                ("gain", models.FloatField()),
                ("can_stop", models.BooleanField()),
                ("error_rates", models.JSONField(default=dict, help_text="By user id.")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="progress", to="annotation.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "answers"), name="one_estimate_per_count")],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("role", models.IntegerField(choices=[(1, "Viewer"), (2, "Expert"), (3, "Admin")])),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="annotation.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project")],
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state"], name="jobs_by_state"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("project", "kind"), name="one_running_of_a_kind"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("shared", True), ("state", "queued")),
                fields=("project", "kind"),
                name="one_shared_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(fields=["intent", "confidence", "origin"], name="least_sure_first"),
        ),
        migrations.AddConstraint(
            model_name="utterance",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_utterance_per_text"),
        ),
        migrations.AddIndex(
            model_name="placement",
            index=models.Index(condition=models.Q(("excluded", True)), fields=["decision"], name="exclusions"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("left", "right"), name="one_place_in_the_queue"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["project", "settled", "kind"], name="inbox"),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_finding_per_key"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["left", "right"], name="answers_of_pair"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "author", "withdrawn"], name="answers_of_expert"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("withdrawn", None)),
                fields=("left", "right", "author"),
                name="one_answer_per_expert",
            ),
        ),
    ]
