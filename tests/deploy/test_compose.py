"""The Compose file as Compose resolves it, and the Dockerfile."""

import json
import os
import shutil
import subprocess

import pytest

from newsvoices.runtime.kafka.service import DRAIN_SECONDS
from newsvoices.topology import SERVICES
from tests.deploy.files import COMPOSE, DOCKERFILE, ROOT, settings_from
from tests.support.tools import call, output

pytestmark = pytest.mark.deploy

SECRETS = {
    "POSTGRES_PASSWORD": "a/pass@word",
    "NEWSVOICES_TOKEN": "the-token",
    "NEWSVOICES_COMMENTER_KEY": "the-key",
    "NEWSVOICES_PROXY": "http://user:word@proxy.example",
}
DEMO = ["--env-file", ".env", "--env-file", "deploy/compose/demo.env"]


@pytest.fixture
def compose(tmp_path):
    """Runs `config` in a copy of the files, so that a developer's own .env and variables play no part."""
    shutil.copy(COMPOSE, tmp_path)
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")

    def config(*options, dotenv=SECRETS):
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
        return call("docker-compose", *options, "config", "--format=json", cwd=tmp_path, env={"HOME": str(tmp_path)})

    return config


def services(done):
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_hadolint_has_nothing_to_say():
    assert output("hadolint", "--failure-threshold=style", DOCKERFILE) == ""


def test_profiles_add_to_the_pipeline(compose):
    plain = set(services(compose()))
    assert plain == {*SERVICES, "api", "kafka", "postgres", "migrate", "topics"}
    for profile, added in {"gpu": {"tagger-gpu"}, "demo": {"outlets"}, "monitoring": {"prometheus", "grafana"}}.items():
        assert set(services(compose("--profile", profile))) == plain | added


@pytest.mark.parametrize("missing", ["POSTGRES_PASSWORD", "NEWSVOICES_TOKEN"])
def test_a_secret_has_no_default(compose, missing):
    done = compose(dotenv=SECRETS | {missing: ""})
    assert done.returncode and missing in done.stderr


def test_a_secret_reaches_only_those_that_need_it(compose):
    resolved = services(compose("--profile=*"))
    holders = {
        variable: {name for name, service in resolved.items() if value in json.dumps(service)}
        for variable, value in SECRETS.items()
    }
    assert holders == {
        "POSTGRES_PASSWORD": {"postgres", "migrate", "crawler", "aggregator", "api", "outlets"},
        "NEWSVOICES_TOKEN": {"api"},
        "NEWSVOICES_COMMENTER_KEY": {"byline"},
        "NEWSVOICES_PROXY": {"crawler"},
    }


def test_only_web_ports_are_published_and_only_on_loopback(compose):
    resolved = services(compose("--profile=*", dotenv=SECRETS | {"NEWSVOICES_PORT": "8080"}))
    ports = {(name, port["host_ip"], port["published"]) for name, s in resolved.items() for port in s.get("ports", [])}
    assert ports == {
        ("api", "127.0.0.1", "8080"),
        ("prometheus", "127.0.0.1", "9090"),
        ("grafana", "127.0.0.1", "3000"),
    }
    assert {name for name, service in resolved.items() if "outside" in service["networks"]} == {
        "crawler",
        *(name for name, *_ in ports),
    }


def test_a_setting_in_the_env_file_reaches_every_service(compose):
    resolved = services(compose("--profile=gpu", dotenv=SECRETS | {"NEWSVOICES_PAGE_SECONDS": "7"}))
    for name in [*SERVICES, "api", "tagger-gpu"]:
        settings = settings_from(resolved[name]["environment"])
        assert (settings.page_seconds, settings.port, settings.allow_private) == (7, 8000, False)
        assert settings.device == ("cuda" if name == "tagger-gpu" else "auto")


def test_services_are_checked_and_given_time_to_drain(compose):
    for name, service in services(compose("--profile=gpu", "--profile=monitoring")).items():
        assert ("healthcheck" in service) == (service["restart"] != "no"), name
        if name in SERVICES:
            assert int(service["stop_grace_period"].removesuffix("s")) > DRAIN_SECONDS


def test_every_mounted_file_exists(compose):
    volumes = [volume for service in services(compose("--profile=*")).values() for volume in service.get("volumes", [])]
    files = [volume["source"] for volume in volumes if volume["type"] == "bind"]
    assert files and all(map(os.path.isfile, files))


def test_the_demo_has_a_store_of_its_own(compose):
    done = compose(*DEMO)
    assert json.loads(done.stdout)["volumes"]["postgres"]["name"] == "newsvoices-demo_postgres"
    assert settings_from(services(done)["crawler"]["environment"]).allow_private
    assert '[ "newsvoices-demo" != newsvoices-demo ]' in services(done)["outlets"]["command"][0]


def test_invented_outlets_refuse_the_real_store(compose):
    outlets = services(compose("--profile=demo"))["outlets"]
    done = subprocess.run(outlets["entrypoint"] + outlets["command"], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and " ".join(DEMO) in done.stderr
