"""The API's reference page, rendered from its OpenAPI description."""

import json
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from config.api.root import REFUSALS, api
from skills.markdown import render_markdown

Json = dict[str, Any]
FIRST_TAGS = ["Projects", "Skills", "Revisions", "Evaluations", "Selections"]
MAX_DEPTH = 2


class Row(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


def describe(part: Json) -> str:
    return render_markdown(part.get("description", ""))


class Reader:
    """Flattens the description's schemas into rows of a table."""

    def __init__(self, schema: Json) -> None:
        self.shapes = schema["components"]["schemas"]

    def resolve(self, shape: Json) -> Json:
        return self.shapes[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape

    def type_of(self, shape: Json) -> str:
        shape = self.resolve(shape)
        if options := [*map(self.type_of, shape.get("anyOf", ())), *map(json.dumps, shape.get("enum", ()))]:
            return " or ".join(options)
        if "items" in shape:
            return f"list of {self.type_of(shape['items'])}"
        return str(shape.get("format") or shape.get("type", "any"))

    def rows(self, shape: Json, prefix: str = "") -> list[Row]:
        shape, rows = self.resolve(shape), []
        if prefix.count(".") > MAX_DEPTH:
            return []
        for name, field in shape.get("properties", {}).items():
            required = name in shape.get("required", ())
            rows.append(Row(prefix + name, self.type_of(field), required, describe(field)))
            rows += self.rows(field, f"{prefix}{name}.")
        for option in shape.get("anyOf", ()):
            rows += self.rows(option, prefix)
        for key, mark in (("items", "[]."), ("additionalProperties", ".*.")):
            if isinstance(shape.get(key), dict):
                rows += self.rows(shape[key], prefix.removesuffix(".") + mark)
        return rows

    def body(self, part: Json) -> list[Row]:
        return self.rows(part.get("content", {}).get("application/json", {}).get("schema", {}))

    def route(self, path: str, method: str, route: Json) -> Json:
        answers = {int(status): answer for status, answer in route["responses"].items() if int(status) < 400}
        query = [
            Row(each["name"], self.type_of(each["schema"]), each["required"], describe(each))
            for each in route.get("parameters", ())
            if each["in"] == "query"
        ]
        tables = {
            "Query": query,
            "Body": self.body(route.get("requestBody", {})),
            "Answer": self.body(answers[min(answers)]),
        }
        return {
            **route,
            "description": describe(route),
            "method": method.upper(),
            "path": path.replace("/projects/{project_uuid}/", "P/").replace("P/genes/{gene_id}/", "G/"),
            "role": route.get("x-role"),
            "statuses": sorted(answers),
            "tables": [(title, rows) for title, rows in tables.items() if rows],
        }


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    schema = api.get_openapi_schema()
    reader = Reader(schema)
    groups: dict[str, list[Json]] = {tag: [] for tag in FIRST_TAGS}
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            groups.setdefault(route.get("tags", ["Other"])[0], []).append(reader.route(path, method, route))
    context = {
        "groups": groups.items(),
        "refusals": REFUSALS.items(),
        "first_request": f'curl -H "Authorization: Bearer $SKILLGENE_TOKEN" {request.build_absolute_uri("/projects")}',
    }
    return render(request, "api/reference.html", context)
