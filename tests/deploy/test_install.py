"""Installs the chart on a real control plane, in a namespace that enforces the restricted pod security standard."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from newsvoices.topology import SERVICES
from tests.deploy.control_plane import control_plane
from tests.deploy.files import CHART, REQUIRED_VALUES
from tests.support.servers import wait_until
from tests.support.tools import output

pytestmark = pytest.mark.deploy

COMPONENT = "app.kubernetes.io/component"
OPTIONS = [
    *REQUIRED_VALUES,
    f"--values={CHART}/values-gpu.yaml",
    "--set=keda.enabled=true,services.tagger.maxReplicas=4,networkPolicy.enabled=true,monitoring.dashboard=true",
    '--set-json=networkPolicy.monitors=[{"namespaceSelector": {"matchLabels": {"team": "monitoring"}}}]',
]


def release(cluster):
    """Installs or upgrades, and ends the hooks' pods as a kubelet would. Returns what existed beside each hook."""
    hooks = {}

    def finish_hooks():
        for pod in cluster.items("pods", "batch.kubernetes.io/job-name"):
            if pod["status"]["phase"] == "Pending":
                hooks[pod["metadata"]["labels"][COMPONENT]] = len(cluster.items("deployments"))
                patch = json.dumps({"status": {"phase": "Succeeded"}})
                cluster.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "--patch", patch)
        return helm.done()

    with ThreadPoolExecutor(1) as thread:
        helm = thread.submit(output, "helm", "upgrade", "--install", "newsvoices", CHART, *OPTIONS, env=cluster.env)
        wait_until(finish_hooks, "Helm")
    helm.result()
    return hooks


def count_pods(cluster, component):
    return len(cluster.items("pods", f"{COMPONENT}={component}"))


@pytest.fixture(scope="module")
def cluster():
    with control_plane() as api:
        api.kubectl("create", "--filename", Path(__file__).with_name("keda") / "keda.sh_scaledobjects.yaml")
        api.kubectl("create", "namespace", "news")
        api.kubectl("label", "namespace", "news", "pod-security.kubernetes.io/enforce=restricted")
        wait_until(lambda: api.items("serviceaccounts"), "the controllers")
        api.hooks = release(api)
        yield api


def test_the_store_and_the_topics_are_set_up_before_any_service_starts(cluster):
    assert cluster.hooks == {"migrate": 0, "topics": 0}


def test_the_server_knows_every_field(cluster):
    manifest = output("helm", "template", "other", CHART, *OPTIONS, env=cluster.env)
    made = cluster.kubectl("create", "--dry-run=server", "--validate=strict", "--filename=-", input=manifest)
    kinds = {line.partition("/")[0].partition(".")[0] for line in made.splitlines()}
    assert kinds == {
        "configmap",
        "deployment",
        "job",
        "networkpolicy",
        "poddisruptionbudget",
        "scaledobject",
        "service",
    }


@pytest.mark.parametrize("name", [*SERVICES, "api"])
def test_each_service_gets_a_pod_that_its_budget_counts(cluster, name):
    def budgeted():
        (budget,) = cluster.items("poddisruptionbudgets", f"{COMPONENT}={name}")
        return budget["status"]["expectedPods"]

    assert wait_until(budgeted, "the budget") == count_pods(cluster, name) > 0


def test_the_api_s_service_selects_only_its_pod(cluster):
    (service,) = cluster.items("services")
    selector = ",".join(map("=".join, service["spec"]["selector"].items()))
    (pod,) = wait_until(lambda: cluster.items("pods", selector), "the pod")
    assert pod["spec"]["containers"][0]["args"] == ["serve"]


def test_a_service_scales_alone_and_an_upgrade_leaves_its_replicas_to_keda(cluster):
    (scaled,) = cluster.items("scaledobjects", f"{COMPONENT}=tagger")
    cluster.kubectl("scale", "deployment", scaled["spec"]["scaleTargetRef"]["name"], "--replicas=3")
    wait_until(lambda: count_pods(cluster, "tagger") == 3, "three taggers")
    assert set(release(cluster)) == {"migrate", "topics"}
    replicas = {
        each["metadata"]["labels"][COMPONENT]: each["spec"]["replicas"] for each in cluster.items("deployments")
    }
    assert replicas == dict.fromkeys([*SERVICES, "api"], 1) | {"tagger": 3}
