"""The forms for entering a result and for a gene's policy."""

import json
from operator import attrgetter
from typing import Any

from django import forms

from genes.evidence.ledger import Ledger
from genes.evidence.metrics import HIGHER, LOWER, METRICS, SUCCESS
from genes.evidence.policies import POLICIES
from genes.evidence.rules import Suite
from genes.pages.forms import ReasonForm

_SUITE = attrgetter(*Suite._fields)


class ResultForm(forms.Form):
    version = forms.IntegerField(label="Revision", min_value=1, help_text="Its version number.")
    dataset_ref = forms.CharField(label="Suite", required=False, help_text="Only results of one suite are compared.")
    dataset_version = forms.CharField(label="Suite version", required=False)
    metric_name = forms.CharField(label="Metric", initial=SUCCESS, widget=forms.TextInput({"list": "metrics"}))
    score = forms.FloatField(help_text="A rate runs from 0 to 1.", widget=forms.NumberInput({"autofocus": True}))
    threshold = forms.FloatField(required=False, help_text="Without one, it neither passes nor fails.")
    direction = forms.ChoiceField(
        label="Better is", required=False, choices=[("", "As the metric says"), (HIGHER, "Higher"), (LOWER, "Lower")]
    )
    sample_count = forms.IntegerField(label="Samples", required=False, min_value=0)
    failure_count = forms.IntegerField(label="Failures", required=False, min_value=0)
    latency_ms_avg = forms.FloatField(label="Average latency (ms)", required=False, min_value=0)
    cost = forms.FloatField(label="Cost of the whole run", required=False, min_value=0)
    eval_name = forms.CharField(label="Name of the run", required=False)
    result_summary = forms.CharField(label="Notes", required=False, widget=forms.Textarea({"rows": 2}))
    # The form's own key, so that sending it twice records once.
    key = forms.CharField(widget=forms.HiddenInput, required=False)

    metrics = tuple(METRICS.values())


def _suite_value(suite: Suite) -> str:
    return json.dumps(suite)


class PolicyForm(ReasonForm):
    policy = forms.ChoiceField(choices=[(name, policy.label) for name, policy in POLICIES.items()])
    suite = forms.TypedChoiceField(
        label="Deciding suite",
        required=False,
        empty_value=None,
        coerce=lambda value: Suite(*json.loads(value)),
        help_text="The gate, automatic selection and the guard need one pinned.",
    )
    trusted = forms.MultipleChoiceField(
        label="Trusted submitters",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Once any is ticked, only their results count. A token counts as the person who made it.",
    )
    gate = forms.BooleanField(
        label="Gate", required=False, help_text="Selecting needs a passing evaluation. Only an owner switches it off."
    )
    automatic = forms.BooleanField(
        label="Automatic selection", required=False, help_text="The pick goes live once all five conditions are met."
    )
    guard = forms.BooleanField(
        label="Guard", required=False, help_text="Rolls back when a trusted result on the live revision fails."
    )
    min_samples = forms.IntegerField(
        label="Minimum samples", min_value=1, help_text="For automatic selection and the guard."
    )

    field_order = ["policy", "suite", "trusted", "gate", "automatic", "guard", "min_samples", "reason"]

    def __init__(self, data: Any, ledger: Ledger, submitters: dict[str, str]) -> None:
        rules = ledger.rules
        pinned = [rules.suite] if rules.suite and rules.pinned else []
        initial = {**rules._asdict(), "suite": "".join(map(_suite_value, pinned)), "trusted": list(rules.trusted)}
        super().__init__(data, initial=initial)
        seen = [Suite(*each) for each in dict.fromkeys(map(_SUITE, reversed(ledger.results)))]
        suites = [(_suite_value(s), f"{s}, by {s.metric_name}") for s in dict.fromkeys(pinned + seen)]
        self.fields["suite"].choices = [("", "Not pinned"), *suites]  # type: ignore[attr-defined]
        self.fields["trusted"].choices = list(submitters.items())  # type: ignore[attr-defined]
        self.fields["reason"].widget.attrs.pop("autofocus")
