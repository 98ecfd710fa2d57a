"""The OpenAPI document."""

import schemathesis
import trio

from gateway.api.openapi import document
from gateway.daemon import create_app
from tests.in_process import product


def described():
    return {
        (method.upper(), path): one
        for path, item in document()["paths"].items()
        for method, one in item.items()
    }


async def test_every_route_is_described_with_a_summary_in_a_valid_document(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        rules = create_app(app.tree, "the token", trio.Event()).url_map.iter_rules()
    routes = {
        (method, rule.rule.removeprefix("/api").replace("<", "{").replace(">", "}"))
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/") and not rule.websocket
    }
    assert described().keys() == routes
    assert [one["operationId"] for one in described().values() if not one["summary"]] == []
    schemathesis.openapi.from_dict(document()).validate()


def test_validators_become_bounds_and_access_becomes_security():
    routes = described()
    body = routes["POST", "/feedback"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["required"] == ["recommendation_id", "feedback_type", "request_id"]
    assert body["properties"]["request_id"] == {"type": "string", "minLength": 1, "maxLength": 400}
    assert body["properties"]["note"] == {"type": "string", "maxLength": 32_000, "default": ""}
    kind, limit, _ = routes["GET", "/saved/{kind}"]["parameters"]
    assert (kind["in"], kind["schema"]["enum"]) == ("path", ["favorite", "watch_later"])
    assert (limit["in"], limit["schema"]["minimum"], limit["schema"]["maximum"]) == ("query", 1, 200)
    assert (routes["GET", "/ping"]["security"], routes["POST", "/export"]["security"]) == ([], [{"home": []}])
    assert {"202", "400"} <= routes["PUT", "/config"]["responses"].keys()
    assert document()["components"]["schemas"]["Rec"]["properties"]["expression"] == {"type": "string"}
