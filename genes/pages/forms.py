"""The forms that decisions share, and the one way to submit a form to an action."""

from collections.abc import Callable
from typing import Any

from django import forms

from skills.access import Role
from skills.errors import Refused
from skills.text import MAX_REASON_LENGTH

ROLE_HELP = (
    "An agent reads live skills. A viewer reads everything. An editor also adds revisions and evaluations. "
    "A reviewer also selects and rolls back. An owner also changes settings."
)


class RoleField(forms.ChoiceField):
    def __init__(self, initial: str) -> None:
        super().__init__(choices=Role.choices, initial=initial, help_text=ROLE_HELP)


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 2, "autofocus": True}),
        help_text="Kept in the history, with your name and the time.",
        error_messages={"required": "Give a reason."},
    )


def submit(form: forms.BaseForm, action: Callable[..., Any]) -> int | None:
    """Call `action` with a valid form's fields as keywords.

    Returns None once that is done, else the status with which to show the form, and any refusal in it.
    """
    if not form.is_bound:
        return 200
    if not form.is_valid():
        return 422
    try:
        action(**form.cleaned_data)
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return refusal.status
    return None
