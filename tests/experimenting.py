"""Running experiments in tests. Each splits subjects in its own way, so tests ask which subjects an arm has."""

from itertools import count, islice

from genes.actions.report_outcomes import Report, report_outcomes
from genes.actions.start_experiment import Entrant, start_experiment
from genes.actions.stop_experiment import stop_experiment
from skills.access import OPERATOR
from skills.delivery.split import Split


def start(*revisions, weights=None, name="Shorter steps"):
    arms = [Entrant(*arm) for arm in zip(revisions, weights or [1] * len(revisions), strict=True)]
    return start_experiment(gene=revisions[0].gene, name=name, arms=arms, reason="See which works", actor=OPERATOR)


def stop(experiment, actor=OPERATOR):
    return stop_experiment(gene=experiment.gene, experiment_id=experiment.pk, reason="Enough data", actor=actor)


def subjects_of(experiment, position, number=1, prefix="user-"):
    split = Split(experiment.pk, experiment.variants.values_list("weight", flat=True))
    everyone = (f"{prefix}{each}" for each in count())
    return list(islice((subject for subject in everyone if split.position(subject) == position), number))


def report(gene, reports):
    return report_outcomes(project_id=gene.project_id, reports=reports, actor=OPERATOR)


def play(experiment, *counts, prefix="user-", **amounts):
    """Each arm gets so many (samples, successes), in one batch."""
    reports = [
        Report(variant.revision.skill_id, variant.revision.content_hash, number < successes, subject, **amounts)
        for variant, (samples, successes) in zip(experiment.variants.all(), counts, strict=True)
        for number, subject in enumerate(subjects_of(experiment, variant.position, samples, prefix))
    ]
    return report(experiment.gene, reports)
