"""The arms that agents get are those of the running experiments, and every total is the sum of its outcomes."""

from collections.abc import Iterator

from django.db.models import Count, Exists, F, OuterRef, Q, Sum, Value
from django.db.models.functions import Abs, Coalesce
from django.db.models.lookups import GreaterThan

from genes.models import Gene, GeneExperiment, GeneRevision, GeneVariant, Outcome, Usage
from genes.verify.base import Rules, broken, differs
from skills.models import Arm

# Adding floats in another order changes the last digits.
TOLERANCE = 1e-6


def check_experiments() -> Iterator[str]:
    running = GeneExperiment.objects.filter(gene=OuterRef("pk"), stopped_at=None)
    rules: Rules = {
        "its experiment is not the running one": differs("experiment", running.values("pk")[:1]),
        "it is archived, but its experiment runs": Q(status=Gene.Status.ARCHIVED, experiment__isnull=False),
        "its experiment outlasted a selection": Q(selection__selected_at__gt=F("experiment__started_at")),
    }
    yield from broken(Gene.objects.all(), "Gene {}/{}", ["project__slug", "skill_slug"], rules)

    # Each column of an arm, and where its variant has the same.
    pairs = {name: name for name in ("experiment_id", "position", "weight")}
    pairs |= {name: f"revision__{name}" for name in ("skill", "snapshot", "name", "description")}
    variants = GeneVariant.objects.filter(experiment__stopped_at=None)
    source = variants.filter(**{theirs: OuterRef(ours) for ours, theirs in pairs.items()})
    rules = {"is delivered, but no running experiment has it": ~Exists(source)}
    yield from broken(
        Arm.objects.all(), "Skill {}/{}, arm {}", ["skill__project__slug", "skill__slug", "position"], rules
    )

    label, naming = "Experiment {}, arm {}", ["experiment", "position"]
    delivered = Arm.objects.filter(**{ours: OuterRef(theirs) for ours, theirs in pairs.items()})
    rules = {"is not delivered": ~Exists(delivered), "is retired": Q(revision__retirement__isnull=False)}
    yield from broken(variants, label, naming, rules)
    rules = {"its revision is another gene's": ~Q(revision__gene=F("experiment__gene")), **_totals_rules("variant")}
    yield from broken(GeneVariant.objects.all(), label, naming, rules)


def check_outcomes() -> Iterator[str]:
    held = GeneRevision.objects.filter(gene=OuterRef("gene"), snapshot=OuterRef("snapshot"))
    rules = {"no revision has this content": ~Exists(held), **_totals_rules("usage")}
    yield from broken(Usage.objects.all(), "Usage of {} at {:.12}", ["gene__skill_slug", "snapshot"], rules)
    rules = {
        "its gene is not that of its totals": ~Q(gene=F("usage__gene")),
        "it counts for an arm with other content": Q(variant__isnull=False)
        & differs("usage__snapshot", "variant__revision__snapshot"),
    }
    yield from broken(Outcome.objects.all(), "Outcome {}", ["pk"], rules)


def _totals_rules(owner: str) -> Rules:
    outcomes = Outcome.objects.filter(**{owner: OuterRef("pk")}).values(owner)
    counts = {
        "samples": Count("pk"),
        "successes": Count("pk", filter=Q(success=True)),
        "latency_samples": Count("latency_ms"),
        "cost_samples": Count("cost"),
    }
    rules: Rules = {
        f"{name} is not the count of its outcomes": ~Q(**{name: Coalesce(outcomes.annotate(n=count).values("n"), 0)})
        for name, count in counts.items()
    }
    for name in ("latency_ms", "cost"):
        total, kept = Coalesce(outcomes.annotate(n=Sum(name)).values("n"), Value(0.0)), F(f"{name}_sum")
        rules[f"{name}_sum is not the sum of its outcomes"] = GreaterThan(Abs(kept - total), kept * TOLERANCE)
    return rules
