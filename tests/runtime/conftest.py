import pytest

from tests.support.servers import Kafka


@pytest.fixture(scope="session")
def broker():
    with Kafka() as server:
        yield server
