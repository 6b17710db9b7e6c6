import os
import subprocess
import sys
import uuid

import pytest
import sqlalchemy as sa
from hypothesis import settings

from newsvoices.store.database import open_store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.servers import postgres

    with postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    name, url = f"test_{uuid.uuid4().hex}", sa.make_url(postgres_server)
    server = sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.execute(sa.text(f"CREATE DATABASE {name}"))
    server.dispose()
    return url.set(database=name).render_as_string(hide_password=False)


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.cluster)])
def store_url(request, tmp_path):
    return str(tmp_path / "store.db") if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def engine(store_url):
    engine = open_store(store_url)
    yield engine
    engine.dispose()


@pytest.fixture
def cli(tmp_path):
    """Runs `newsvoices` in the test's folder, and returns the finished process."""

    def run(*args, stdin=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "newsvoices", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=600,
        )

    return run
