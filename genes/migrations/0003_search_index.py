import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("genes", "0002_latest_results"),
        ("skills", "0002_purged_commits_and_announcements"),
    ]

    operations = [
        migrations.CreateModel(
            name="SheetPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sheet", models.PositiveIntegerField()),
                ("part", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="skills.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "part", "sheet"), name="one_row_per_sheet_part")
                ],
            },
        ),
        migrations.RunSQL("UPDATE genes_gene SET in_search = FALSE WHERE in_search", migrations.RunSQL.noop),
    ]
