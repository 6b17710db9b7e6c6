import signal
import socket
import subprocess
import sys

import httpx
import sqlalchemy as sa

from newsvoices.store.database import open_store
from tests.support.site import TOKEN, served


def test_serve_prints_a_link_that_signs_in_and_ends_cleanly(tmp_path):
    command = [sys.executable, "-m", "newsvoices", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = server.stderr.readline().split()[-1]
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=120) as browser:
                assert link.startswith("http://127.0.0.1:")
                assert "Sign out" in browser.get(link).text
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_a_port_in_use_gives_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--port", port)
    assert result.returncode == 2
    assert result.stderr.startswith(f"newsvoices: port {port} is in use") and result.stderr.count("\n") == 1


def test_a_lost_store_makes_it_unready_but_leaves_it_alive(tmp_path, capsys):
    engine = open_store(tmp_path / "store.db")
    with served(engine) as site:
        assert TOKEN not in capsys.readouterr().err
        assert site.visitor.get("/readyz").status_code == 200
        engine.dispose()
        sa.event.listen(engine, "do_connect", lambda _, __, paths, ___: paths.__setitem__(0, str(tmp_path / "a" / "b")))
        statuses = [site.visitor.get(path).status_code for path in ("/healthz", "/readyz", "/", "/api/v1/indicators")]
    assert statuses == [200, 503, 503, 503]


def test_metrics_time_requests_by_route_and_hold_no_address(shared):
    shared.editor.get("/api/v1/articles?source=Ana+Ruiz")
    metrics = shared.visitor.get("/metrics").text
    assert 'newsvoices_request_seconds_count{route="list_articles",status="200"}' in metrics
    assert "Ruiz" not in metrics
