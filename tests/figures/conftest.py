import pytest

from newsvoices.aggregator.writer import Aggregator
from newsvoices.indicators.queries import Query
from newsvoices.indicators.report import report
from newsvoices.settings import Settings


@pytest.fixture
def write(engine):
    """Stores its arguments in one batch."""
    aggregator = Aggregator(engine, Settings())
    return lambda *events: aggregator.write(events)


@pytest.fixture
def ask(engine):
    return lambda trusted=True, **query: report(engine, Query(**query), trusted=trusted)


@pytest.fixture
def counts(ask):
    """Articles, women, men, other and unknown."""

    def count(**query):
        (row,) = ask(**query).rows
        return row.articles, row.women, row.men, row.other, row.unknown

    return count
