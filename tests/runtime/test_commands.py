"""What the operator's commands say to a bad call, and what they describe."""

import json
import re

import pytest

from newsvoices.asyncapi import asyncapi
from newsvoices.errors import UsageError
from newsvoices.topology import SERVICES, TOPICS
from tests.support.pipeline import command
from tests.support.servers import free_port


@pytest.mark.parametrize(
    ("args", "env", "message"),
    [
        (["service", "aggregator"], {}, "postgresql:// URL"),
        (["topics"], {}, "check NEWSVOICES_KAFKA_BROKERS"),
        (["status"], {}, "check NEWSVOICES_KAFKA_BROKERS"),
        (["topics"], {"NEWSVOICES_KAFKA_BROKERS": "127.0.0.1:x"}, "not a list of host:port"),
        (["service", "byline"], {"NEWSVOICES_KAFKA_BROKERS": "kafka://127.0.0.1:1"}, "not a list of host:port"),
        (["topics"], {"NEWSVOICES_KAFKA_USERNAME": "ana"}, "SASL needs all of"),
        (["service", "tagger"], {"NEWSVOICES_KAFKA_CA_FILE": "absent.pem"}, "absent.pem cannot be used"),
        (["dead-letters", "replay"], {}, "say which dead letters"),
        (["dead-letters", "show", "abc"], {}, "no such dead letter"),
    ],
)
def test_a_bad_call_names_its_remedy(tmp_path, args, env, message):
    db = tmp_path / "store.db"
    command("migrate", "--db", db)
    nowhere = {"NEWSVOICES_DB": str(db), "NEWSVOICES_KAFKA_BROKERS": f"127.0.0.1:{free_port()}"}
    with pytest.raises(UsageError, match=message):
        command(*args, env=nowhere | env)


def test_the_asyncapi_document_covers_the_topology_and_its_references_resolve():
    document = asyncapi()
    assert [each["address"] for each in document["channels"].values()] == [t.address("newsvoices") for t in TOPICS]
    assert {name.partition("-")[0] for name in document["operations"]} == set(SERVICES)
    references = re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document))
    assert len(references) > len(TOPICS)
    for reference in references:
        target = document
        for step in reference.split("/"):
            target = target[step]
