from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Router
from pydantic import BaseModel, BeforeValidator, Field, model_validator
from typing_extensions import TypedDict

from genes.actions.report_outcomes import Report, check_batch_size, report_outcomes
from skills.access import Role
from skills.api.auth import ApiRequest, P, needs
from skills.api.bodies import Body, answer

router = Router(tags=["Experiments"])


def _as_text(value: Any) -> Any:
    return "" if value is None else str(value) if type(value) is int else value


# Users and runs are often numbered, and `?subject=42` is the same subject as 42.
Name = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | int | None)]


class OutcomeIn(BaseModel):
    model_config = Body.model_config

    skill_id: str
    content_hash: str
    """As the context gave it."""
    success: bool
    subject: Name = ""
    """As it was given to the context. Needed to count in an experiment, and stored only as a hash."""
    id: Name = ""
    """Your own name for this outcome. Sent again for the same skill, it counts once."""
    latency_ms: float | None = None
    cost: float | None = None


class OutcomesIn(BaseModel):
    model_config = Body.model_config

    outcomes: list[OutcomeIn]
    """Up to 1,000."""

    @model_validator(mode="before")
    @classmethod
    def _counted_first(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("outcomes"), list):
            check_batch_size(len(data["outcomes"]))
        return data


class ReceiptOut(TypedDict):
    recorded: int
    duplicates: Annotated[int, Field(description="Left out, because their `id` was known.")]
    in_experiments: Annotated[int, Field(description="Those of the recorded that count in an experiment's test.")]


@router.post(P + "/outcomes", auth=needs(Role.AGENT), response={200: ReceiptOut, 201: ReceiptOut})
def create_outcomes(request: ApiRequest, project_uuid: str, body: OutcomesIn) -> HttpResponse:
    """Reports how uses of skills went. All are recorded or none. If none is new, it answers 200."""
    reports = [Report(**vars(outcome)) for outcome in body.outcomes]
    receipt = report_outcomes(project_id=request.auth.project_id, reports=reports, actor=request.auth.actor)
    return answer(receipt._asdict(), 201 if receipt.recorded else 200)
