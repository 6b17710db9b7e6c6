import pytest

from newsvoices.reading import PageReader
from newsvoices.settings import Settings
from tests.support.pages import URL


@pytest.fixture(scope="session")
def reader():
    return PageReader(Settings())


@pytest.fixture
def read(reader):
    """Reads markup or bytes."""

    def read(page, url=URL, **known):
        return reader.read(page.encode() if isinstance(page, str) else page, url, **known)

    return read
