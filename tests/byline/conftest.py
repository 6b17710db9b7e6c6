import pytest

from newsvoices.byline.stage import Byliner
from newsvoices.reading import PageReader
from newsvoices.settings import Settings


@pytest.fixture(scope="session")
def byliner():
    return Byliner(Settings())


@pytest.fixture(scope="session")
def reader():
    return PageReader(Settings())
