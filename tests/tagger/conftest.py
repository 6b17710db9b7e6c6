import pytest

from newsvoices.settings import Settings
from newsvoices.tagger.stage import Tagger


@pytest.fixture(scope="session")
def tagger():
    return Tagger(Settings(device="cpu"))
