"""Describes the topics and the services as an AsyncAPI 3 document."""

from typing import Any

from pydantic.json_schema import models_json_schema

from newsvoices import __version__
from newsvoices.topology import MAX_EVENT_BYTES, SERVICES, TOPICS, Service, Topic


def asyncapi(prefix: str = "newsvoices") -> dict[str, Any]:
    """The document, ready for `json.dumps`."""
    _, schemas = models_json_schema(
        [(topic.event, "validation") for topic in TOPICS], ref_template="#/components/schemas/{model}"
    )
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "newsvoices",
            "version": __version__,
            "description": "Delivery is at least once. Within a topic's major version, fields are only added.",
        },
        "defaultContentType": "application/json",
        "channels": {topic.name: _channel(topic, prefix) for topic in TOPICS},
        "operations": {
            f"{service.name}-{action}s-{topic.name}": _operation(service, action, topic, prefix)
            for service in SERVICES.values()
            for action, topics in (("receive", service.reads), ("send", service.writes))
            for topic in topics
        },
        "components": {"schemas": schemas["$defs"]},
    }


def _channel(topic: Topic, prefix: str) -> dict[str, Any]:
    name = topic.event.__name__
    return {
        "address": topic.address(prefix),
        "description": topic.event.__doc__,
        "messages": {
            name: {
                "payload": {"$ref": f"#/components/schemas/{name}"},
                "bindings": {"kafka": {"key": {"type": "string", "description": "The article's id."}}},
            }
        },
        "bindings": {"kafka": {"topicConfiguration": {"max.message.bytes": MAX_EVENT_BYTES}}},
    }


def _operation(service: Service, action: str, topic: Topic, prefix: str) -> dict[str, Any]:
    operation: dict[str, Any] = {"action": action, "channel": {"$ref": f"#/channels/{topic.name}"}}
    if action == "receive":
        operation["bindings"] = {"kafka": {"groupId": {"type": "string", "enum": [service.group(prefix)]}}}
    return operation
