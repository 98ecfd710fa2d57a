"""The OpenAPI document, made from the operation table when it is asked for."""

import tomllib
from importlib.metadata import version
from pathlib import Path

from attrs import field, frozen
from attrs.validators import max_len

from actors.contracts.platforms import MAX_URL_LENGTH
from gateway.api import agent_bridge, login
from gateway.api.guard import COOKIE
from gateway.bridge import envelope
from gateway.operations import limits, shapes, table
from gateway.operations.operation import Access, Effect, Operation
from gateway.operations.schemas import Schema, Schemas

_ABOUT = f"""\
Sentences come in the configured language, or follow `Accept-Language`. Unknown fields are ignored, and null stands \
for a field that is left out.

A body over {limits.MAX_JSON_BYTES // 2**20} MB, or an upload over {limits.MAX_UPLOAD_BYTES // 2**20} MB, gets 413. \
Unless a field says otherwise, a text holds up to {limits.LONGEST_TEXT:,} characters, a list or an object up to \
{limits.LONGEST_LIST:,} items, and a value up to {limits.DEEPEST} levels; more gets 422.

`/runtime-stream` is a WebSocket, which OpenAPI cannot describe."""

_SECURITY_SCHEMES = {
    "cookie": {
        "type": "apiKey",
        "in": "cookie",
        "name": COOKIE,
        "description": "From logging in. Whatever changes something also needs `X-OBC-Auth` and our own `Origin`.",
    },
    "session": {"type": "http", "scheme": "bearer", "description": "From logging in at a listed origin."},
    "extension": {"type": "http", "scheme": "bearer", "description": "From an extension's key."},
    "home": {"type": "http", "scheme": "bearer", "description": "The token in the home's `daemon.json`."},
}
# Who may call, and with what. An empty name is no credential at all.
_ACCESS = {
    Access.PUBLIC: ("Open to anyone who can reach the daemon.", ()),
    Access.USER: (
        "For this computer, or whoever has logged in.",
        ("", "cookie", "session", "extension", "home"),
    ),
    Access.EXTENSION: ("For a paired extension.", ("extension", "home")),
    Access.LOCAL: ("For this computer only.", ("", "cookie", "home")),
    Access.OWN_PAGE: ("For our own pages on this computer.", ("", "cookie", "home")),
    Access.OWNER: ("For whoever can read the home folder.", ("home",)),
}
_ERRORS = {
    400: "A value cannot be used",
    401: "No session, or a wrong password or key",
    403: "Not for this caller, origin or address",
    404: "No such thing",
    409: "It conflicts with how things stand",
    413: "Too large",
    422: "The request has the wrong shape, is over a limit, or has a value that cannot be used",
    429: "Locked out after too many failures",
    502: "Another server failed",
    503: "The settings are unreadable, or a part is busy or restarting",
    504: "Another server took too long",
}
_USUAL_ERRORS = (401, 403, 404, 409, 413, 422, 502, 503)
_TEXT = {"type": "string"}
_FAULT = {"type": "object", "properties": {"loc": {"type": "array", "items": _TEXT}, "msg": _TEXT}}
_CODED = {"type": "object", "properties": {"code": _TEXT, "message": _TEXT}, "required": ["code", "message"]}
_ERROR = {
    "type": "object",
    "properties": {"detail": {"oneOf": [_TEXT, _CODED, {"type": "array", "items": _FAULT}]}, "error": _TEXT},
    "anyOf": [{"required": ["detail"]}, {"required": ["error"]}],
}
_ENVELOPE = {
    "type": "object",
    "properties": {
        "ok": {"type": "boolean"},
        "data": {"type": "object"},
        "error": _TEXT,
        "error_type": {"enum": [envelope.VALIDATION, envelope.OPERATION]},
    },
    "oneOf": [{"required": ["ok", "data"]}, {"required": ["ok", "error", "error_type"]}],
}


@frozen
class _FileName:
    name: str = "upload"


@frozen
class _Cover:
    url: str = field(validator=max_len(MAX_URL_LENGTH))
    token: str = ""


_UPLOAD = Operation("POST", "files.upload", "/import/upload", _FileName, shapes.Imported, Effect.WRITES)
_IMAGE = Operation("GET", "images.proxy", "/image-proxy", _Cover, object, Effect.READS, invalid_status=400)
_LOGINS = [
    Operation(
        one.method,
        f"login.{one.path.rpartition('/')[2]}",
        one.path,
        one.request,
        one.response,
        Effect.WRITES,
        Access.PUBLIC,
    )
    for one in login.ROUTES
]
_OUTSIDE_THE_TABLE = (
    *_LOGINS,
    _UPLOAD,
    _IMAGE,
    agent_bridge.ROUTE,
    Operation("GET", "openapi.document", "/openapi.json", shapes.Nothing, object, Effect.READS),
)


def document() -> Schema:
    summaries = tomllib.loads(Path(__file__).with_name("summaries.toml").read_text(encoding="utf-8"))
    schemas, paths = Schemas(), dict[str, Schema]()
    for operation in (*table.OPERATIONS.values(), *_OUTSIDE_THE_TABLE):
        family, verb = operation.name.split(".")
        who, credentials = _ACCESS[operation.access]
        paths.setdefault(operation.path, {})[operation.method.lower()] = {
            "operationId": operation.name,
            "tags": [family],
            "summary": summaries.get(family, {}).get(verb, ""),
            "description": who,
            "security": [{name: []} if name else {} for name in credentials],
            **_request(operation, schemas),
            "responses": _responses(operation, schemas),
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "OpenBiliClaw", "version": version("openbiliclaw"), "description": _ABOUT},
        "servers": [{"url": "/api"}],
        "paths": paths,
        "components": {
            "schemas": {**schemas.named, "Error": _ERROR},
            "responses": {
                str(status): _json(meaning, {"$ref": "#/components/schemas/Error"})
                for status, meaning in _ERRORS.items()
            },
            "securitySchemes": _SECURITY_SCHEMES,
        },
    }


def _request(operation: Operation, schemas: Schemas) -> Schema:
    body = schemas.of_request(operation.request)
    if operation is table.EVENTS:
        body["properties"]["events"]["items"] = schemas.of_request(shapes.WireEvent)
    in_query = operation.method == "GET" or operation is _UPLOAD
    parameters = [
        {
            "name": name,
            "in": "path" if name in operation.in_path else "query",
            "required": name in operation.in_path or name in body["required"],
            # A request need not have a field for each part of its path.
            "schema": body["properties"].pop(name, _TEXT),
        }
        for name in list(body["properties"] if in_query else operation.in_path)
    ]
    body["required"] = [name for name in body["required"] if name in body["properties"]]
    request: Schema = {"parameters": parameters}
    if operation is _UPLOAD:
        file = {"schema": {"type": "string", "format": "binary"}}
        request["requestBody"] = {"required": True, "content": {"application/octet-stream": file}}
    elif body["properties"]:
        request["requestBody"] = {
            "required": bool(body["required"]),
            "content": {"application/json": {"schema": body}},
        }
    return request


def _responses(operation: Operation, schemas: Schemas) -> Schema:
    errors = {*_USUAL_ERRORS, operation.invalid_status, *_rarer_errors(operation)}
    responses: Schema = {
        str(status): {"$ref": f"#/components/responses/{status}"} for status in sorted(errors)
    }
    # The server itself answers this, before any route.
    responses["431"] = {"description": "The address and the headers together are over 16 kB"}
    answer = _ENVELOPE if operation is agent_bridge.ROUTE else schemas.of_response(operation.response)
    if operation is _IMAGE:
        return {"200": {"description": "The image", "content": {"image/*": {}}}, **responses}
    if hasattr(operation.response, "outcome"):
        responses["202"] = _json("Still being done: poll the turn", answer)
    responses[str(operation.status)] = _json("The answer", answer)
    return dict(sorted(responses.items()))


def _rarer_errors(operation: Operation) -> tuple[int, ...]:
    return (504,) if operation is _IMAGE else (400, 429) if operation in _LOGINS else ()


def _json(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
