from genes.models.evaluation import GeneEvaluation, GenePolicy, LatestResult, Withdrawal
from genes.models.event import Event
from genes.models.evolver import Run
from genes.models.experiment import GeneExperiment, GeneVariant
from genes.models.gene import Gene
from genes.models.outcome import Outcome, Usage
from genes.models.revision import GeneEdge, GeneRevision, Origin, Retirement
from genes.models.search import SearchText, SheetPart
from genes.models.selection import GeneSelection
from genes.models.webhook import Webhook, WebhookDelivery

__all__ = [
    "Event",
    "Gene",
    "GeneEdge",
    "GeneEvaluation",
    "GeneExperiment",
    "GenePolicy",
    "GeneRevision",
    "GeneSelection",
    "GeneVariant",
    "LatestResult",
    "Origin",
    "Outcome",
    "Retirement",
    "Run",
    "SearchText",
    "SheetPart",
    "Usage",
    "Webhook",
    "WebhookDelivery",
    "Withdrawal",
]
