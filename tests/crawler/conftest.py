import pytest

from newsvoices.store.database import open_store
from tests.support.sites import Site


@pytest.fixture
def serve():
    """Starts sites, each on a port of its own, which makes it a host of its own."""
    started = []

    def start(*arguments, **options):
        started.append(Site(*arguments, **options))
        return started[-1]

    yield start
    for site in started:
        site.close()


@pytest.fixture
def sqlite(tmp_path):
    """For the tests of reading files, where the kind of store makes no difference."""
    engine = open_store(tmp_path / "imports.db")
    yield engine
    engine.dispose()
