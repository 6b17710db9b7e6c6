"""The alert rules, Prometheus's configuration and the dashboard's queries, as promtool reads them."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.deploy.files import ALERTS, ROOT, alert_rules, dashboard_queries, load
from tests.support.tools import output

CASES = Path(__file__).with_name("alert_cases.yml")


@pytest.mark.deploy
def test_alerts_fire_when_they_should_and_only_then():
    assert "SUCCESS" in output("promtool", "test", "rules", CASES)


def test_every_alert_has_a_case_that_fires_and_one_that_does_not():
    cases = [case for test in load(CASES)["tests"] for case in test["alert_rule_test"]]
    assert {(case["alertname"], "exp_alerts" in case) for case in cases} == {
        (rule["alert"], fires) for rule in alert_rules() for fires in (True, False)
    }


@pytest.mark.deploy
def test_prometheus_takes_its_configuration_with_the_rules_beside_it(tmp_path):
    shutil.copy(ALERTS, tmp_path)
    config = shutil.copy(ROOT / "deploy/compose/prometheus.yml", tmp_path)
    assert f"{len(alert_rules())} rules found" in output("promtool", "check", "config", config)


@pytest.mark.deploy
def test_the_dashboard_s_queries_are_valid(tmp_path):
    queries = [query.replace("$__rate_interval", "1m").replace("$__range", "1h") for query in dashboard_queries()]
    rules = [{"record": f"panel_{number}", "expr": query} for number, query in enumerate(queries)]
    (path := tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    assert f"{len(queries)} rules found" in output("promtool", "check", "rules", path)
