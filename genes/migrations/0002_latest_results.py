import django.db.models.deletion
from django.db import migrations, models

FILL = """INSERT INTO genes_latestresult (gene_id, revision_id, evaluation_id, first_id, ever_failed)
    SELECT gene_id, revision_id, evaluation_id, first_id, failures > 0 FROM (
        SELECT gene_id, revision_id, evaluation_id, MIN(evaluation_id) OVER same AS first_id,
            SUM(CASE WHEN NOT passed THEN 1 ELSE 0 END) OVER same AS failures, LEAD(evaluation_id) OVER same AS later
        FROM genes_geneevaluation result
        WHERE NOT EXISTS (SELECT 1 FROM genes_withdrawal WHERE evaluation_id = result.evaluation_id)
        WINDOW same AS (
            PARTITION BY revision_id, dataset_ref, dataset_version, metric_name, submitter_key
            ORDER BY evaluated_at, evaluation_id)
    ) results WHERE later IS NULL"""


class Migration(migrations.Migration):
    dependencies = [
        ("genes", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LatestResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_id", models.TextField(help_text="The evaluation that was recorded first.")),
                ("ever_failed", models.BooleanField()),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="genes.geneevaluation",
                    ),
                ),
                (
                    "gene",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="genes.gene"
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="genes.generevision"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["gene", "id"], name="latest_results_by_gene")],
            },
        ),
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
