import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("genes", "0002_latest_results"),
        ("skills", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchSummary",
            fields=[
                (
                    "text",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="genes.searchtext",
                    ),
                ),
                ("signature", models.BinaryField(help_text="Of all its words; see genes.signatures.")),
                ("in_name", models.TextField()),
                ("in_description", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="skills.project"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "search summaries",
            },
        ),
        migrations.RunSQL("UPDATE genes_gene SET in_search = FALSE WHERE in_search", migrations.RunSQL.noop),
    ]
