import pytest

from newsvoices.store.database import open_store
from tests.support.site import fill, served


@pytest.fixture
def site(engine):
    """For tests that write. It runs on both stores."""
    fill(engine)
    with served(engine) as site:
        yield site


@pytest.fixture(scope="session")
def _shared_site(tmp_path_factory):
    engine = open_store(tmp_path_factory.mktemp("site") / "store.db")
    fill(engine)
    with served(engine, allowed_hosts="voices.example") as site:
        yield site
    engine.dispose()


@pytest.fixture
def shared(_shared_site):
    """For tests that only read."""
    _shared_site.visitor.cookies.clear()
    return _shared_site
