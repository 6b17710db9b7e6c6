"""Requests made from the OpenAPI description: mostly well-formed, with extreme and broken values among them."""

import json
from collections import Counter, defaultdict
from random import Random
from urllib.parse import quote, urlencode

from fastapi import FastAPI

from newsvoices.api.app import openapi_document
from newsvoices.api.dashboard import audits, changes, corrections, evidence, overview, signin
from tests.support.site import HOSTILE_OUTLET, LONE

ROUNDS, MOST_ROUNDS = 25, 200
"""An operation gets more rounds until one of its requests has been valid."""
DAYS = ["2025-03-03", "2025-03-16", "2025-05-05", "0001-01-01", "9999-12-31"]
TEXTS = ["Ana Ruiz", "Jon Arana", "Harbour Post", HOSTILE_OUTLET, "sport", "en", "unknown", "“No,” said Ana Ruiz."]
BROKEN = [
    *(
        "",
        " ",
        "\0",
        "\ud800",
        "\u202e",
        "%",
        "'",
        "../..",
        "_" * 301,
        "İ\u0301",
        "{{7*7}}",
        "2025-02-30",
        "a,,b",
        "NaN",
    ),
    *(-1, 0, 2**31, 2**63, 10**30, 0.5, float("inf"), True, None, [], [[]], {}, {"\ud800": 1}),
]


class Fuzzer:
    def __init__(self, document, seed):
        self.schemas, self.random = document["components"]["schemas"], Random(seed)

    def value(self, schema, name=""):
        choose = self.random.choice
        if "$ref" in schema:
            return self.value(self.schemas[schema["$ref"].rpartition("/")[2]], name)
        if self.random.random() < 0.1:
            return choose(BROKEN)
        if "anyOf" in schema:
            return self.value(choose(schema["anyOf"]), name)
        match schema:
            case {"enum": values}:
                return choose(values)
            case {"type": "object", "properties": fields}:
                wanted = [field for field in fields if self.wants(field in schema.get("required", ()), len(fields))]
                return {field: self.value(fields[field], field) for field in wanted}
            case {"type": "array", "items": items}:
                return [self.value(items, name) for _ in range(choose([0, 1, 1, 2, 3]))]
            case {"type": "integer"}:
                return choose([1, 1, 1, 2, int(schema.get("maximum", 3))])
            case {"format": "date"}:
                return choose(DAYS)
            case {"type": "string"}:
                return LONE if name == "article_id" else choose(TEXTS)
        return None

    def wants(self, required, fields):
        return required or self.random.random() < min(0.4, 2 / fields)

    def request(self, path, operation):
        given, parameters = {"path": {}, "query": {}}, operation.get("parameters", [])
        for parameter in parameters:
            if self.wants(parameter.get("required"), len(parameters)):
                given[parameter["in"]][parameter["name"]] = self.value(parameter["schema"], parameter["name"])
        segments = {name: quote(str(value), "", errors="surrogatepass") for name, value in given["path"].items()}
        request = {"url": f"{path.format(**segments)}?{encode(given['query'])}"}
        for kind, content in operation.get("requestBody", {}).get("content", {}).items():
            body = self.value(content["schema"])
            if kind == "multipart/form-data":
                return request | {"files": {"sheet": b"item,name,actual\n1," + json.dumps(body).encode() + b",F"}}
            form = kind != "application/json" and isinstance(body, dict)
            request |= {"content": encode(body) if form else json.dumps(body), "headers": {"Content-Type": kind}}
        return request


def encode(fields):
    return urlencode({name: value for name, value in fields.items() if value is not None}, True, errors="surrogatepass")


def fuzz(site, document):
    """The statuses of each operation. Erasures come last, so that the others have something to work on."""
    site.editor.post("/api/v1/audits", json={"size": 3})
    site.editor.post("/api/v1/corrections", json={"action": "not_person", "name": "Noa Lind"})
    fuzzer, statuses = Fuzzer(document, seed=6), defaultdict(Counter)
    operations = [(path, *each) for path, methods in document["paths"].items() for each in methods.items()]
    for path, method, operation in sorted(operations, key=lambda each: "erase" in each[2]["operationId"]):
        seen, least = statuses[method, path], ROUNDS if operation.keys() & {"parameters", "requestBody"} else 1
        while seen.total() < least or (min(seen) >= 400 and seen.total() < MOST_ROUNDS):
            request = fuzzer.request(path, operation)
            client = site.visitor if "security" in operation and fuzzer.random.random() < 0.1 else site.editor
            response = client.request(method, **request)
            assert response.status_code < 500, (method, request)
            seen[response.status_code] += 1
    return statuses


def test_no_request_to_the_api_gives_a_server_error(site):
    statuses = fuzz(site, openapi_document())
    assert [operation for operation, seen in statuses.items() if min(seen) >= 400] == []


def test_no_request_to_a_page_gives_a_server_error(site):
    pages = FastAPI()
    for module in (audits, changes, corrections, evidence, overview, signin):
        pages.include_router(module.router)
    statuses = fuzz(site, pages.openapi())
    assert all(statuses["get", path][200] > 5 for path in ("/", "/compare", "/articles", "/coverage"))
