"""The API reference: the OpenAPI schema as one page, with no script."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

Schema = Mapping[str, Any]
IN_PROJECT = "/api/v1/projects/{slug}/"
BOUNDS = {
    "minimum": "from {}",
    "maximum": "to {}",
    "maxLength": "up to {} characters",
    "maxItems": "up to {}",
    "default": "default {}",
}
UNBOUNDED = 2**31 - 1  # only a column's width


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    required: bool
    about: str


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    about: str
    tables: list[tuple[str, list[Field]]]  # what it takes and gives, each under a title


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api_reference.html", {"topics": _topics()})


@cache
def _topics() -> list[tuple[str, list[Operation]]]:
    schema = SchemaGenerator().get_schema(public=True)
    reader = _Reader(schema["components"]["schemas"])
    topics: dict[str, list[Operation]] = {}
    for path, methods in schema["paths"].items():
        topic = path.removeprefix(IN_PROJECT).removeprefix("/api/v1/").split("/")[0] or "projects"
        topics.setdefault(topic, []).extend(
            reader.operation(path, method, spec) for method, spec in methods.items()
        )
    return sorted(topics.items())


class _Reader:
    def __init__(self, components: Mapping[str, Schema]) -> None:
        self.components = components

    def operation(self, path: str, method: str, spec: Schema) -> Operation:
        query = [
            self._field(one["name"], one | one["schema"], one.get("required", False))
            for one in spec.get("parameters", ())
            if one["in"] == "query"
        ]
        tables = [("Query", query)] if query else []
        if "requestBody" in spec:
            tables.append(self._content("Send", spec["requestBody"]))
        tables += [self._content(f"Answer {code}", one) for code, one in spec["responses"].items()]
        about = spec.get("description", "")
        return Operation(spec["operationId"], method.upper(), path, about, tables)

    def _content(self, title: str, spec: Schema) -> tuple[str, list[Field]]:
        for media, content in spec.get("content", {}).items():
            body = self._resolved(content["schema"])
            many = "a list, " if body.get("type") == "array" else ""
            return f"{title}: {many}{media}", list(self._fields(body))
        return title, []

    def _fields(self, schema: Schema, prefix: str = "") -> Iterator[Field]:
        if "items" in schema:
            yield from self._fields(self._resolved(schema["items"]), prefix and f"{prefix[:-1]}[].")
        for name, spec in schema.get("properties", {}).items():
            spec = self._resolved(spec)
            yield self._field(prefix + name, spec, name in schema.get("required", ()))
            yield from self._fields(spec, f"{prefix}{name}.")

    def _field(self, name: str, spec: Schema, required: bool) -> Field:
        limits = [
            words.format(json.dumps(spec[key]))
            for key, words in BOUNDS.items()
            if key in spec and not (key == "maximum" and spec[key] >= UNBOUNDED)
        ]
        about = spec.get("description", "").split("* `")[0]  # the choices are in its type
        return Field(name, ", ".join([self._type(spec), *limits]), required, about.strip())

    def _type(self, spec: Schema) -> str:
        if "items" in spec:
            return f"list of {self._type(self._resolved(spec['items']))}"
        choices = " | ".join(str(choice) for choice in spec.get("enum", ()) if choice)
        plain = choices or spec.get("format", "").removeprefix("int64") or spec.get("type", "JSON")
        return str(plain).replace("double", "number") + (" or null" if spec.get("nullable") else "")

    def _resolved(self, spec: Schema) -> Schema:
        target = spec.get("allOf", [spec])[0].get("$ref", "").rpartition("/")[2]
        return {**self.components.get(target, {}), **spec}
