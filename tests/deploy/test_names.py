"""Every command, variable and metric that the deployment files name exists in the product."""

import re
import shlex
import tomllib
import typing

import pytest
from prometheus_client.metrics import MetricWrapperBase
from pydantic import SecretStr

from newsvoices import __version__, telemetry
from newsvoices.crawler.crawl import BACKLOG
from newsvoices.settings import Settings
from newsvoices.topology import SERVICES
from tests.deploy.files import (
    ALERTS,
    CHART,
    COMPOSE,
    DOCKERFILE,
    MANUAL,
    ROOT,
    VARIABLES,
    alert_rules,
    dashboard_queries,
    load,
    parse_command,
)

TEXT = "\n".join(path.read_text("utf-8") for path in [COMPOSE, MANUAL, *ROOT.glob("deploy/**/*")] if path.is_file())
VALUES = load(CHART / "values.yaml")
WORKLOADS = {name: each for group in load(CHART / "files/workloads.yml").values() for name, each in group.items()}
SUFFIXES = {"counter": ["_total"], "gauge": [""], "histogram": ["_bucket", "_count", "_sum"]}
LABELS = {
    metric._name + suffix: {*metric._labelnames, *(["le"] if suffix == "_bucket" else [])}
    for metric in vars(telemetry).values()
    if isinstance(metric, MetricWrapperBase)
    for suffix in SUFFIXES[metric._type]
}


def test_every_command_of_a_container_exists():
    composed = [each["command"] for each in load(COMPOSE)["services"].values() if "build" in each]
    commands = [command for command in composed if "\n" not in command[0]] + [w["args"] for w in WORKLOADS.values()]
    assert all(commands.count(["service", name]) >= 2 for name in SERVICES)
    for command in commands:
        parse_command(command)


def test_every_command_in_a_script_an_alert_or_the_manual_exists():
    before = r"(?:`|^ *|-- |exec crawler )newsvoices|(?:run --rm.*) crawler"
    lines = re.findall(rf"(?:{before}) ([a-z][^`>#\n]*)", TEXT, re.MULTILINE)
    assert {line.split()[0] for line in lines} >= {"dead-letters", "demo", "feeds", "import", "status"}
    for line in lines:
        parse_command(shlex.split(line))


def test_every_variable_is_a_setting():
    assert set(re.findall(r"NEWSVOICES_[A-Z_]+", TEXT)) - VARIABLES == set()


def test_every_setting_in_the_values_exists():
    groups = [VALUES, *VALUES["services"].values(), *load(CHART / "values-gpu.yaml")["services"].values()]
    assert {name for group in groups for name in group.get("settings", ())} <= set(Settings.model_fields)


def test_every_secret_setting_can_come_from_the_secret():
    secret = {name for name, field in Settings.model_fields.items() if SecretStr in typing.get_args(field.annotation)}
    given = {name for each in WORKLOADS.values() for name in each.get("secrets", []) + each.get("optionalSecrets", [])}
    assert given | {"kafka_password"} == secret


def test_every_metric_exists():
    assert set(re.findall(r"\bnewsvoices_[a-z_]+", TEXT)) - set(LABELS) == set()


@pytest.mark.parametrize("query", [rule["expr"] for rule in alert_rules()] + dashboard_queries())
def test_a_query_uses_only_the_labels_of_its_metrics_and_stays_in_its_job(query):
    selectors = re.findall(r"(\w+)\{(.*?)\}", query)
    assert set(re.findall(r"newsvoices_\w+", query)) <= {metric for metric, _ in selectors}
    for metric, matchers in selectors:
        named = re.findall(r'(\w+)[=!~]+"', matchers) + ", ".join(re.findall(r"by \((.*?)\)", query)).split(", ")
        assert set(filter(None, named)) <= LABELS.get(metric, set()) | {"job", "component"}
        assert matchers.startswith(('job="newsvoices"', 'job="$job"'))


def test_the_chart_scales_on_the_topics_that_each_service_reads():
    for name, service in SERVICES.items():
        assert [f"p.{topic}" for topic in WORKLOADS[name].get("reads", [])] == [t.address("p") for t in service.reads]


def test_lag_can_reach_its_thresholds_before_the_crawler_pauses():
    assert VALUES["keda"]["lagThreshold"] * VALUES["settings"]["kafka_partitions"] < BACKLOG
    assert max(map(int, re.findall(r"consumer_lag\S+ > (\d+)", ALERTS.read_text("utf-8")))) < BACKLOG


def test_prometheus_scrapes_every_service():
    (job,) = load(ROOT / "deploy/compose/prometheus.yml")["scrape_configs"]
    assert set(job["dns_sd_configs"][0]["names"]) == {*SERVICES, "api"}


def test_the_manual_explains_every_alert():
    assert re.findall(r"^\| `(Newsvoices\w+)`", MANUAL.read_text("utf-8"), re.MULTILINE) == [
        rule["alert"] for rule in alert_rules()
    ]


def test_the_chart_has_the_version_of_the_product():
    assert load(CHART / "Chart.yaml")["appVersion"] == __version__


def test_the_gpu_image_has_a_pinned_onnxruntime_to_replace():
    assert "^onnxruntime" in DOCKERFILE.read_text("utf-8")
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert any(re.match(r"onnxruntime[>=]", each) for each in dependencies)
    assert re.search(r"^onnxruntime==", (ROOT / "constraints.txt").read_text("utf-8"), re.MULTILINE)
