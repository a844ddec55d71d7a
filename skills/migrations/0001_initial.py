import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import skills.models.base
import skills.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "project_uuid",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("slug", models.SlugField(allow_unicode=True, max_length=64, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("is_sample", models.BooleanField(default=False)),
                ("manual_edit_auto_select", models.BooleanField(default=False)),
                (
                    "require_evaluation",
                    models.BooleanField(default=False, help_text="Selecting needs a passing evaluation."),
                ),
                (
                    "decisions",
                    models.PositiveBigIntegerField(
                        default=0,
                        editable=False,
                        help_text="Rises whenever what agents read changes; caches are keyed by it.",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        db_index=True, help_text="A keyed hash of the name and the address.", max_length=64
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("content_hash", models.TextField(primary_key=True, serialize=False)),
                ("files", models.JSONField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("sha256", models.TextField(primary_key=True, serialize=False)),
                ("size", models.PositiveBigIntegerField()),
                ("data", models.BinaryField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("data__isnull", True)), fields=["sha256"], name="purged_blobs")
                ],
            },
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                (
                    "id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_by", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feed", to="skills.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField(help_text="A path or URL, without any password.")),
                ("identity", models.TextField(help_text="The same for every spelling of the source.")),
                ("branch", models.TextField(blank=True, help_text="Empty follows HEAD.")),
                ("include", models.JSONField(blank=True, default=list)),
                ("exclude", models.JSONField(blank=True, default=list)),
                ("credential", models.TextField(blank=True, help_text="The name of a secret that is held elsewhere.")),
                (
                    "trusted",
                    models.BooleanField(
                        default=False, help_text="An operator connected it: it may use the server's access."
                    ),
                ),
                (
                    "connected",
                    models.BooleanField(default=True, help_text="A disconnected repository keeps its skills."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("connected_by", models.TextField(blank=True)),
                ("connector_key", models.TextField(blank=True)),
                ("connected_commit", models.TextField(blank=True)),
                (
                    "adopt",
                    models.BooleanField(default=False, help_text="Whether the skills at the connected commit go live."),
                ),
                ("adoption_done", models.BooleanField(default=False)),
                ("last_commit", models.TextField(blank=True)),
                (
                    "read_with",
                    models.TextField(
                        blank=True,
                        help_text="Marks the patterns and limits of the last sync. Empty while one is partly stored.",
                    ),
                ),
                (
                    "last_synced_at",
                    models.DateTimeField(blank=True, help_text="The last sync that succeeded.", null=True),
                ),
                ("last_error", models.TextField(blank=True)),
                ("warnings", models.JSONField(blank=True, default=list)),
                (
                    "scan_state",
                    models.CharField(
                        choices=[("idle", "Idle"), ("queued", "Queued"), ("running", "Running")],
                        default="idle",
                        max_length=16,
                    ),
                ),
                ("scan_updated_at", models.DateTimeField(blank=True, null=True)),
                ("scan_done", models.PositiveIntegerField(default=0)),
                ("scan_total", models.PositiveIntegerField(default=0, help_text="0 until the history has been read.")),
                (
                    "scan_result",
                    models.JSONField(blank=True, default=dict, help_text="As one item of `sync_skills --json`."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="repositories", to="skills.project"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "repositories",
            },
        ),
        migrations.CreateModel(
            name="Skill",
            fields=[
                (
                    "id",
                    models.TextField(
                        default=skills.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("slug", models.TextField()),
                ("folded_slug", skills.models.fields.FoldedSlug(editable=False)),
                ("enabled", models.BooleanField(default=True)),
                ("archived", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("source", models.TextField(default="manual")),
                (
                    "repo_id",
                    models.TextField(blank=True, help_text="The repository's id in the system that a row came from."),
                ),
                ("path", models.TextField(blank=True)),
                ("commit_sha", models.TextField(blank=True)),
                ("blob_hash", models.TextField(blank=True)),
                ("removed_upstream", models.BooleanField(default=False)),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why the folder is unusable at the head of its branch."),
                ),
                ("name", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("content", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_column="project_uuid",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skills",
                        to="skills.project",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="skills",
                        to="skills.repository",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="skills.snapshot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Arm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("experiment_id", models.TextField()),
                ("position", models.PositiveIntegerField()),
                ("weight", models.FloatField()),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                (
                    "skill",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="arms",
                        to="skills.skill",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="skills.snapshot"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("viewer", "Viewer"),
                            ("editor", "Editor"),
                            ("reviewer", "Reviewer"),
                            ("owner", "Owner"),
                        ],
                        max_length=16,
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "hint",
                    models.CharField(
                        editable=False, help_text="How the secret starts, to tell tokens apart.", max_length=16
                    ),
                ),
                ("created_by", models.TextField()),
                ("creator_key", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="skills.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("viewer", "Viewer"),
                            ("editor", "Editor"),
                            ("reviewer", "Reviewer"),
                            ("owner", "Owner"),
                        ],
                        max_length=16,
                    ),
                ),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="skills.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project")],
            },
        ),
        migrations.AddConstraint(
            model_name="repository",
            constraint=models.UniqueConstraint(fields=("project", "identity"), name="one_connection_per_source"),
        ),
        migrations.AddIndex(
            model_name="skill",
            index=models.Index(fields=["project", "folded_slug"], name="skills_by_folded_slug"),
        ),
        migrations.AddIndex(
            model_name="skill",
            index=models.Index(fields=["project", "created_at", "id"], name="skills_by_age"),
        ),
        migrations.AddIndex(
            model_name="skill",
            index=models.Index(
                condition=models.Q(
                    ("enabled", False),
                    ("removed_upstream", True),
                    models.Q(("problem", ""), _negated=True),
                    _connector="OR",
                ),
                fields=["project"],
                name="unusual_skills",
            ),
        ),
        migrations.AddConstraint(
            model_name="skill",
            constraint=models.UniqueConstraint(fields=("project", "slug"), name="one_slug_per_project"),
        ),
        migrations.AddConstraint(
            model_name="arm",
            constraint=models.UniqueConstraint(fields=("skill", "position"), name="one_arm_per_position"),
        ),
    ]
