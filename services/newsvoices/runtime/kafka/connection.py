"""How the brokers are reached."""

import re
import ssl
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from aiokafka.errors import KafkaError

from newsvoices.errors import UsageError
from newsvoices.runtime.outages import outlast
from newsvoices.settings import Settings

T = TypeVar("T")
REQUEST_SECONDS = 30
SESSION_SECONDS = 10
"""How soon the partitions of a replica that died go to the others."""
_BROKER = re.compile(r"([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?", re.ASCII)


def brokers(settings: Settings) -> list[str]:
    found = settings.kafka_brokers.replace(",", " ").split()
    if not found or not all(_BROKER.fullmatch(broker) for broker in found):
        raise UsageError(f"NEWSVOICES_KAFKA_BROKERS: {settings.kafka_brokers!r} is not a list of host:port")
    return found


def tls(settings: Settings) -> ssl.SSLContext | None:
    """Checks the broker's certificate and name. Naming a certificate file turns TLS on too."""
    if not (settings.kafka_tls or settings.kafka_ca_file):
        return None
    try:
        return ssl.create_default_context(cafile=settings.kafka_ca_file)
    except OSError as error:
        raise UsageError(f"NEWSVOICES_KAFKA_CA_FILE: {settings.kafka_ca_file} cannot be used ({error})") from None


def sasl(settings: Settings) -> tuple[str, str, str] | None:
    """The mechanism, user and password."""
    mechanism, username, password = settings.kafka_sasl_mechanism, settings.kafka_username, settings.kafka_password
    if mechanism and username and password:
        return mechanism, username, password.get_secret_value()
    if mechanism or username or password:
        raise UsageError("SASL needs all of NEWSVOICES_KAFKA_SASL_MECHANISM, _KAFKA_USERNAME and _KAFKA_PASSWORD")
    return None


def client_options(settings: Settings) -> dict[str, Any]:
    """What every aiokafka client is given."""
    context, login = tls(settings), sasl(settings)
    return {
        "bootstrap_servers": brokers(settings),
        "client_id": settings.kafka_prefix,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "security_protocol": ("SASL_" if login else "") + ("SSL" if context else "PLAINTEXT"),
        "ssl_context": context,
        **dict(zip(("sasl_mechanism", "sasl_plain_username", "sasl_plain_password"), login or (), strict=False)),
    }


def broker_failed(error: BaseException) -> bool:
    return isinstance(error, KafkaError | OSError)


async def with_broker(work: Callable[[], Awaitable[T]]) -> T:
    """Waits for a broker that is away."""
    return await outlast("broker", broker_failed, work)
