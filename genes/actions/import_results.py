from genes.actions.evaluate import Recorded, record_evaluations
from genes.evidence.metrics import find_metric
from genes.importers.read import read_report
from genes.importers.results import Options, fingerprint, results_of
from genes.models import Gene, GeneEvaluation, GeneRevision
from skills.access import Actor, Role

VERDICTS = {True: "passed", False: "not passed", None: "no verdict"}


def import_results(*, gene: Gene, revision: GeneRevision, data: bytes, options: Options, actor: Actor) -> Recorded:
    """Record a result file of another tool. The same results with the same options count once."""
    actor.require(Role.EDITOR, gene.project_id)
    report = read_report(data, options.choose)
    results = results_of(report, options)
    key = fingerprint(report, results)
    return record_evaluations(
        gene=gene, results=[each | {"revision": revision} for each in results], actor=actor, key=key
    )


def describe_import(revision: GeneRevision, recorded: Recorded) -> list[str]:
    head = (
        f"Recorded for {revision}:" if recorded.created else f"Already recorded for {revision}, so not counted again:"
    )
    withdrawn = not recorded.created and any(hasattr(each, "withdrawal") for each in recorded.evaluations)
    return [head, *map(_describe, recorded.evaluations), *(["It has since been withdrawn."] if withdrawn else [])]


def _describe(evaluation: GeneEvaluation) -> str:
    metric = find_metric(evaluation.metric_name, evaluation.direction)
    threshold = "" if evaluation.threshold is None else f" (threshold {metric.show(evaluation.threshold)})"
    score = f"{metric.label} {metric.show(evaluation.score)} on “{evaluation.dataset_ref}”"
    return f"{score}, {VERDICTS[evaluation.passed]}{threshold}. {evaluation.result_summary}".strip()
