import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import genes.models.order
import skills.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("skills", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Gene",
            fields=[
                (
                    "gene_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("skill_slug", models.TextField()),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("owner", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Active"), ("deprecated", "Deprecated"), ("archived", "Archived")],
                        default="active",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("latest_version", models.PositiveIntegerField(default=0)),
                ("waiting_since", models.DateTimeField(blank=True, null=True)),
                ("waiting_commit", models.TextField(blank=True, null=True)),
                ("in_search", models.BooleanField(default=False, help_text="Whether its search text is up to date.")),
                (
                    "project",
                    models.ForeignKey(
                        db_column="project_uuid",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="genes",
                        to="skills.project",
                    ),
                ),
                (
                    "skill",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="gene", to="skills.skill"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GeneEvaluation",
            fields=[
                (
                    "evaluation_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("eval_name", models.TextField()),
                ("evaluator", models.TextField(blank=True)),
                ("dataset_ref", models.TextField(blank=True)),
                ("dataset_version", models.TextField(blank=True)),
                ("metric_name", models.TextField()),
                (
                    "direction",
                    models.TextField(blank=True, help_text="Which way is better: higher, lower, or blank if unknown."),
                ),
                ("score", models.FloatField()),
                ("threshold", models.FloatField(blank=True, null=True)),
                ("passed", models.BooleanField(null=True)),
                ("sample_count", models.PositiveIntegerField(blank=True, null=True)),
                ("failure_count", models.PositiveIntegerField(blank=True, null=True)),
                ("latency_ms_avg", models.FloatField(blank=True, null=True)),
                ("cost", models.FloatField(blank=True, null=True)),
                ("evaluated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("submitted_by", models.TextField()),
                ("submitter_key", models.TextField()),
                ("dedupe_key", models.TextField(blank=True)),
                ("result_summary", models.TextField(blank=True)),
                ("result_json", models.JSONField(blank=True, default=dict)),
                (
                    "gene",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="genes.gene",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GeneRevision",
            fields=[
                (
                    "revision_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("git_sync", "git"),
                            ("manual_edit", "edit"),
                            ("builtin_template", "template"),
                            ("migration", "migration"),
                            ("evolver", "evolver"),
                            ("merge", "merge"),
                            ("fork", "fork"),
                        ],
                        max_length=24,
                    ),
                ),
                (
                    "trial",
                    models.BooleanField(default=False, help_text="An evolver's round, which never waits for review."),
                ),
                ("source", models.TextField()),
                ("skill_slug", models.TextField()),
                ("commit_sha", models.TextField(blank=True)),
                ("blob_hash", models.TextField(blank=True)),
                ("mutation_reason", models.TextField()),
                ("created_by", models.TextField()),
                ("author_key", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("problem", models.TextField(blank=True, help_text="Why it cannot be selected.")),
                ("warnings", models.JSONField(blank=True, default=list)),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("metadata", models.JSONField(blank=True, default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="GenePolicy",
            fields=[
                (
                    "gene",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="policy",
                        serialize=False,
                        to="genes.gene",
                    ),
                ),
                ("policy", models.TextField()),
                ("dataset_ref", models.TextField(blank=True)),
                ("dataset_version", models.TextField(blank=True)),
                (
                    "metric_name",
                    models.TextField(blank=True, help_text="Blank while the suite evaluated last decides."),
                ),
                (
                    "pinned",
                    models.BooleanField(
                        help_text="A reviewer chose the suite. If not, the project's gate holds it still."
                    ),
                ),
                ("gate", models.BooleanField()),
                ("automatic", models.BooleanField()),
                ("guard", models.BooleanField()),
                ("min_samples", models.PositiveIntegerField()),
                (
                    "trusted",
                    models.TextField(blank=True, help_text="The submitters whose results count, separated by spaces."),
                ),
            ],
            options={
                "verbose_name_plural": "gene policies",
            },
        ),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "gene",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_text",
                        serialize=False,
                        to="genes.gene",
                    ),
                ),
                ("in_name", models.TextField()),
                ("in_description", models.TextField()),
                ("in_content", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                (
                    "evaluation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="withdrawal",
                        serialize=False,
                        to="genes.geneevaluation",
                    ),
                ),
                ("reason", models.TextField()),
                ("withdrawn_by", models.TextField()),
                ("withdrawn_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="GeneExperiment",
            fields=[
                (
                    "experiment_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("reason", models.TextField()),
                ("started_by", models.TextField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("stop_reason", models.TextField(blank=True)),
                ("stopped_by", models.TextField(blank=True)),
                ("stopped_at", models.DateTimeField(blank=True, null=True)),
                (
                    "repeated",
                    models.PositiveBigIntegerField(default=0, help_text="From a subject that had already counted."),
                ),
                (
                    "mismatched",
                    models.PositiveBigIntegerField(default=0, help_text="For content other than the subject's arm."),
                ),
                ("anonymous", models.PositiveBigIntegerField(default=0, help_text="Without a subject.")),
                (
                    "timeline",
                    models.JSONField(
                        blank=True, default=list, help_text="The arms' totals at a bounded number of moments."
                    ),
                ),
                (
                    "gene",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="experiments", to="genes.gene"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="gene",
            name="experiment",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="genes.geneexperiment",
            ),
        ),
        migrations.CreateModel(
            name="Retirement",
            fields=[
                (
                    "revision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="retirement",
                        serialize=False,
                        to="genes.generevision",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="generevision",
            name="gene",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="revisions", to="genes.gene"
            ),
        ),
        migrations.AddField(
            model_name="generevision",
            name="parent_revision",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="children",
                to="genes.generevision",
            ),
        ),
        migrations.AddField(
            model_name="generevision",
            name="skill",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="skills.skill"
            ),
        ),
        migrations.AddField(
            model_name="generevision",
            name="snapshot",
            field=models.ForeignKey(
                db_column="content_hash",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="revisions",
                to="skills.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="geneevaluation",
            name="revision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="evaluations", to="genes.generevision"
            ),
        ),
        migrations.CreateModel(
            name="GeneEdge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "edge_type",
                    models.CharField(
                        choices=[("merge", "Merge"), ("fork", "Fork"), ("evolved", "Evolved")], max_length=16
                    ),
                ),
                ("mutation_reason", models.TextField()),
                (
                    "child_revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parent_edges",
                        to="genes.generevision",
                    ),
                ),
                (
                    "parent_revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="child_edges", to="genes.generevision"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="gene",
            name="git_revision",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="genes.generevision",
            ),
        ),
        migrations.AddField(
            model_name="gene",
            name="live_revision",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="genes.generevision",
            ),
        ),
        migrations.AddField(
            model_name="gene",
            name="waiting_revision",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="genes.generevision",
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("select", "selected"),
                            ("rollback", "rolled back"),
                            ("retire", "retired"),
                            ("restore_revision", "restored"),
                            ("enable", "switched on"),
                            ("disable", "switched off"),
                            ("archive", "archived"),
                            ("restore_skill", "unarchived"),
                            ("acknowledge", "acknowledged"),
                            ("gene", "changed details"),
                            ("policy", "changed the policy"),
                            ("withdraw", "withdrew an evaluation"),
                            ("start_experiment", "started an experiment"),
                            ("stop_experiment", "stopped an experiment"),
                            ("settings", "changed settings"),
                            ("purge", "purged content"),
                        ],
                        max_length=24,
                    ),
                ),
                ("actor", models.TextField()),
                ("reason", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data", models.JSONField(blank=True, default=dict)),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="skills.project",
                    ),
                ),
                (
                    "gene",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="genes.gene",
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="genes.generevision",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="genes.generevision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GeneSelection",
            fields=[
                (
                    "selection_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("policy", models.TextField()),
                ("reason", models.TextField()),
                ("selected_by", models.TextField()),
                ("selector_key", models.TextField()),
                ("selected_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active", models.BooleanField(default=True)),
                ("evidence", models.JSONField(blank=True, default=dict)),
                (
                    "gene",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="selections",
                        to="genes.gene",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_column="project_uuid",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="skills.project",
                    ),
                ),
                (
                    "returns_to",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="genes.geneselection",
                    ),
                ),
                (
                    "selected_revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="selections", to="genes.generevision"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="gene",
            name="selection",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="genes.geneselection",
            ),
        ),
        migrations.CreateModel(
            name="GeneVariant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("samples", models.PositiveBigIntegerField(default=0)),
                ("successes", models.PositiveBigIntegerField(default=0)),
                ("latency_samples", models.PositiveBigIntegerField(default=0)),
                ("latency_ms_sum", models.FloatField(default=0)),
                ("cost_samples", models.PositiveBigIntegerField(default=0)),
                ("cost_sum", models.FloatField(default=0)),
                ("position", models.PositiveIntegerField()),
                ("weight", models.FloatField()),
                (
                    "experiment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="variants",
                        to="genes.geneexperiment",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="variants", to="genes.generevision"
                    ),
                ),
            ],
            options={
                "ordering": ["experiment_id", "position"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "run_id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("kind", models.CharField(choices=[("evolve", "Evolve"), ("evaluate", "Evaluate")], max_length=16)),
                ("title", models.TextField()),
                ("request", models.JSONField(default=dict)),
                (
                    "state",
                    models.JSONField(
                        blank=True, default=dict, help_text="The work done so far, from which a run resumes."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("passed", "Passed"),
                            ("failed", "Not passed"),
                            ("stopped", "Stopped"),
                            ("paused", "Paused"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("message", models.TextField(blank=True, help_text="What it is doing, or why it ended.")),
                ("tokens", models.PositiveBigIntegerField(default=0)),
                ("started_by", models.TextField()),
                ("starter_key", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("heartbeat_at", models.DateTimeField(blank=True, null=True)),
                ("stop_requested", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=1)),
                (
                    "gene",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="genes.gene",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="skills.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("samples", models.PositiveBigIntegerField(default=0)),
                ("successes", models.PositiveBigIntegerField(default=0)),
                ("latency_samples", models.PositiveBigIntegerField(default=0)),
                ("latency_ms_sum", models.FloatField(default=0)),
                ("cost_samples", models.PositiveBigIntegerField(default=0)),
                ("cost_sum", models.FloatField(default=0)),
                (
                    "gene",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="usages",
                        to="genes.gene",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="skills.snapshot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reported_id", models.TextField(blank=True, null=True)),
                ("success", models.BooleanField()),
                ("latency_ms", models.FloatField(blank=True, null=True)),
                ("cost", models.FloatField(blank=True, null=True)),
                ("reported_by", models.TextField()),
                ("reported_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_digest", models.TextField(blank=True)),
                (
                    "gene",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="genes.gene"
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outcomes",
                        to="genes.genevariant",
                    ),
                ),
                (
                    "usage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="outcomes", to="genes.usage"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("secret", models.TextField()),
                ("topics", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="webhooks", to="skills.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WebhookDelivery",
            fields=[
                (
                    "id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("topic", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("outcome", models.TextField(blank=True, help_text="What the last attempt met.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("payload", models.JSONField()),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="genes.webhook"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "webhook deliveries",
            },
        ),
        migrations.AddConstraint(
            model_name="geneexperiment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("stopped_at", None)), fields=("gene",), name="one_running_experiment"
            ),
        ),
        migrations.AddConstraint(
            model_name="generevision",
            constraint=models.UniqueConstraint(fields=("gene", "version"), name="one_revision_per_version"),
        ),
        migrations.AddIndex(
            model_name="geneevaluation",
            index=models.Index(fields=["gene", "evaluation_id"], name="evaluations_by_gene"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["project", "id", "kind", "actor", "at"], name="events_by_project"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["gene", "id"], name="events_by_gene"),
        ),
        migrations.AddIndex(
            model_name="geneselection",
            index=models.Index(fields=["gene", "selected_at"], name="selections_by_time"),
        ),
        migrations.AddConstraint(
            model_name="geneselection",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)), fields=("gene",), name="one_active_selection"
            ),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(fields=["project", "updated_at"], name="genes_by_change"),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(condition=models.Q(("in_search", False)), fields=["project"], name="genes_to_index"),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(fields=["project", "status"], name="genes_by_status"),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(
                models.F("project"),
                genes.models.order.Alphabetical("name"),
                models.F("gene_id"),
                models.F("status"),
                name="genes_by_name",
            ),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(
                models.F("project"),
                genes.models.order.Alphabetical("skill_slug"),
                models.F("gene_id"),
                name="genes_by_slug",
            ),
        ),
        migrations.AddIndex(
            model_name="gene",
            index=models.Index(
                models.F("project"),
                models.OrderBy(models.F("waiting_since"), descending=True),
                models.F("waiting_commit"),
                genes.models.order.Alphabetical("skill_slug"),
                models.F("skill_slug"),
                condition=models.Q(("waiting_revision__isnull", False)),
                name="genes_waiting",
            ),
        ),
        migrations.AddConstraint(
            model_name="gene",
            constraint=models.UniqueConstraint(fields=("project", "skill_slug"), name="one_gene_per_slug"),
        ),
        migrations.AddConstraint(
            model_name="genevariant",
            constraint=models.UniqueConstraint(fields=("experiment", "position"), name="one_variant_per_position"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "kind", "run_id"], name="runs_by_project"),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(fields=("gene", "snapshot"), name="one_usage_per_content"),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(fields=("gene", "reported_id"), name="one_outcome_per_id"),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(fields=("variant", "subject_digest"), name="one_outcome_per_subject"),
        ),
    ]
