from typing import Annotated

from django.conf import settings
from django.http import HttpResponse
from ninja import Query, Router, Schema
from pydantic import ConfigDict
from typing_extensions import TypedDict

from genes.actions.import_results import import_results
from genes.api.base import shaped
from genes.commits import find_by_version_or_commit
from genes.importers.results import Options
from genes.lookup import find_gene
from skills.access import Role
from skills.api.auth import ApiRequest, needs
from skills.api.bodies import answer
from skills.errors import Invalid
from skills.models import Project

router = Router(tags=["Evaluations"])
FILE = {"schema": {"type": "string", "format": "binary"}}


class ImportIn(Schema):
    model_config = ConfigDict(use_attribute_docstrings=True)

    skill: str
    """Its slug, in the token's project."""
    revision: str
    """A version, or the commit that was tested."""
    suite: str = ""
    suite_version: str = ""
    metric: str = ""
    direction: str = ""
    threshold: float | None = None
    """By default every case must pass."""
    choose: str = ""
    """Which results to take from a file that compares several."""


class ImportedOut(TypedDict):
    evaluation_id: str
    revision_id: str
    dataset_ref: str
    metric_name: str
    score: float
    threshold: float | None
    passed: bool | None
    sample_count: int | None
    result_summary: str


class ImportOut(TypedDict):
    created: bool
    version: int
    evaluations: list[ImportedOut]


@router.post(
    "/evaluations/import",
    auth=needs(Role.EDITOR),
    response={200: ImportOut, 201: ImportOut},
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": FILE}}},
)
def import_evaluations(request: ApiRequest, query: Annotated[ImportIn, Query(...)]) -> HttpResponse:
    """The body is a result file: JUnit XML, promptfoo's JSON, benchmark.json, grading.json or CSV.

    Results that were imported before are answered with 200 and count once.
    """
    if unknown := sorted(request.GET.keys() - ImportIn.model_fields.keys()):
        raise Invalid(f"{unknown[0]}: is not a known parameter.")
    gene = find_gene(Project.objects.get(pk=request.auth.project_id), query.skill)
    revision = find_by_version_or_commit(gene, query.revision)
    options = Options(*(getattr(query, name) for name in Options._fields))
    recorded = import_results(
        gene=gene, revision=revision, data=_file(request), options=options, actor=request.auth.actor
    )
    evaluations = [shaped(each, ImportedOut) for each in recorded.evaluations]
    body = {"created": recorded.created, "version": revision.version, "evaluations": evaluations}
    return answer(body, 201 if recorded.created else 200)


def _file(request: ApiRequest) -> bytes:
    if request.content_type != "multipart/form-data":
        return request.body
    if request.POST or len(request.FILES) != 1 or len(files := request.FILES.getlist("file")) != 1:
        raise Invalid("body: send the file itself, or a form whose only field is “file”. Options go in the address.")
    return bytes(files[0].read(settings.MAX_FILE_BYTES + 1))
