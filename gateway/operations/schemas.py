"""JSON Schema for the shapes of requests and responses."""

from collections.abc import Mapping, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin

import attrs

from gateway.operations import limits
from storage.records import LARGEST_INTEGER
from storage.wording import Text

Schema: TypeAlias = dict[str, Any]

_PLAIN = {str: "string", Text: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_BOUNDS = {">=": "minimum", "<=": "maximum", ">": "exclusiveMinimum", "<": "exclusiveMaximum"}
_MEASURED_IN = {"string": "Length", "array": "Items", "object": "Properties"}


class Schemas:
    def __init__(self) -> None:
        # The shapes that have been referred to, for the components of an OpenAPI document.
        self.named: dict[str, Schema] = {}

    def of_response(self, shape: Any) -> Schema:
        """Every field is always sent."""
        origin, parts = get_origin(shape), get_args(shape)
        if shape in _PLAIN:
            return {"type": _PLAIN[shape]}
        if shape in (Any, object):
            return {}
        if origin is Literal:
            return {"type": _PLAIN[type(parts[0])], "enum": list(parts)}
        if origin in (Union, UnionType):
            return {"anyOf": [self.of_response(part) for part in parts]}
        if origin in (list, tuple, Sequence):
            return {"type": "array", "items": self.of_response(parts[0])}
        if origin in (dict, Mapping):
            return {"type": "object", "additionalProperties": self.of_response(parts[1]) or True}
        if issubclass(shape, Enum):
            return {"enum": [member.value for member in shape]}
        return {"$ref": f"#/components/schemas/{self._name(shape)}"}

    def of_request(self, shape: type) -> Schema:
        fields = attrs.fields(shape)
        return {
            "type": "object",
            "properties": {field.name: self._bounded(field) for field in fields},
            "required": [field.name for field in fields if field.default is attrs.NOTHING],
        }

    def _name(self, shape: type) -> str:
        # Two files may each have a shape of one name.
        family = shape.__module__.rpartition(".")[2].removesuffix("shapes").rstrip("_")
        name = f"{family}.{shape.__name__}".lstrip(".")
        if name not in self.named:
            schema = self.named[name] = {"type": "object"}
            fields = attrs.fields(attrs.resolve_types(shape))
            schema["properties"] = {field.name: self.of_response(field.type) for field in fields}
            schema["required"] = list(schema["properties"])
        return name

    def _bounded(self, field: "attrs.Attribute[Any]") -> Schema:
        schema = self.of_response(field.type)
        if not limits.is_bounded_later(field):
            _give_default_limits(schema)
        unit = _MEASURED_IN.get(schema.get("type", ""))
        for check in limits.validators(field):
            if hasattr(check, "bound"):
                schema[_BOUNDS[check.compare_op]] = check.bound
            elif hasattr(check, "max_length"):
                schema[f"max{unit}"] = check.max_length
            elif hasattr(check, "min_length"):
                schema[f"min{unit}"] = check.min_length
        if isinstance(field.default, str | int | float):
            schema["default"] = field.default
        return schema


def _give_default_limits(schema: Schema) -> None:
    if (unit := _MEASURED_IN.get(schema.get("type", ""))) and "enum" not in schema:
        schema[f"max{unit}"] = limits.LONGEST_TEXT if unit == "Length" else limits.LONGEST_LIST
    elif schema.get("type") == "integer":
        schema["format"] = "int64"
    for part in (*schema.get("anyOf", ()), schema.get("items")):
        if part:
            _give_default_limits(part)


def for_a_model(shape: type) -> dict[str, Schema]:
    """A request's fields, less the limits that nobody would reach: each word costs room in a prompt."""
    fields: dict[str, Schema] = Schemas().of_request(shape)["properties"]
    unsaid = (
        ("maxLength", limits.LONGEST_TEXT),
        ("format", "int64"),
        ("maximum", LARGEST_INTEGER),
        ("default", ""),
    )
    return {
        name: dict(pair for pair in schema.items() if pair not in unsaid) for name, schema in fields.items()
    }
