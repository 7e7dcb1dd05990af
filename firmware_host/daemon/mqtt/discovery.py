"""Tells Home Assistant what a table is, and how to read its topics."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from firmware_host.daemon.mqtt.topics import Topics
from firmware_host.events import Event


def _while_playing(value: str) -> str:
    return f"{{{{ {value} if value_json.status == 'playing' else None }}}}"


def configs(topics: Topics, prefix: str, name: str) -> dict[str, dict[str, Any]]:
    """Each entity's discovery topic and payload."""
    release = version("tableref")
    shared = {
        "state_topic": topics.state,
        "availability_topic": topics.availability,
        "qos": 1,
        "origin": {"name": "tableref", "sw_version": release},
        "device": {
            "identifiers": [topics.identity],
            "name": name,
            "model": "tableref",
            "sw_version": release,
        },
    }
    return {
        f"{prefix}/{platform}/{topics.identity}/{key}/config": {
            **shared,
            "name": key.capitalize(),
            "unique_id": f"{topics.identity}_{key}",
            **own,
        }
        for (platform, key), own in _entities(topics).items()
    }


def _entities(topics: Topics) -> dict[tuple[str, str], dict[str, Any]]:
    return {
        ("sensor", "game"): {"value_template": "{{ value_json.title }}", "icon": "mdi:dice-5"},
        ("sensor", "status"): {"value_template": "{{ value_json.status }}"},
        ("sensor", "player"): {
            "value_template": _while_playing("value_json.names[value_json.player - 1]"),
            "icon": "mdi:account",
        },
        ("sensor", "colour"): {
            "value_template": _while_playing("value_json.colours[value_json.player - 1]"),
            "icon": "mdi:palette",
        },
        ("binary_sensor", "fault"): {
            "value_template": "{{ 'ON' if value_json.faults else 'OFF' }}",
            "device_class": "problem",
            "entity_category": "diagnostic",
            "json_attributes_topic": topics.state,
            "json_attributes_template": "{{ dict(faults=value_json.faults) | to_json }}",
        },
        ("event", "event"): {
            "state_topic": topics.event,
            "value_template": "{{ dict(value_json, event_type=value_json.event) | to_json }}",
            "event_types": sorted(set(_event_names(Event))),
        },
    }


def _event_names(kind: type[Event]) -> Iterator[str]:
    for each in kind.__subclasses__():
        if not each.__name__.startswith("_"):
            yield str(each.__struct_config__.tag)
        yield from _event_names(each)
