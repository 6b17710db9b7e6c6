"""What the chart renders."""

import json

import pytest
import yaml

from newsvoices.runtime.kafka.connection import client_options
from newsvoices.runtime.kafka.service import DRAIN_SECONDS
from newsvoices.topology import CONSUMERS, SERVICES, STAGES
from tests.deploy.files import CHART, DASHBOARD, REQUIRED_VALUES, alert_rules, settings_from
from tests.support.tools import call, output

pytestmark = pytest.mark.deploy

GPU = f"--values={CHART}/values-gpu.yaml"
KEDA = "--set=keda.enabled=true"
POLICIES = "--set=networkPolicy.enabled=true"
SASL = "--set=settings.kafka_sasl_mechanism=SCRAM-SHA-512"
MONITORING = "--set=monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true"


def render(kind, *options):
    """The objects of a kind, by the end of their name."""
    text = output("helm", "template", "newsvoices", CHART, "--namespace=news", *REQUIRED_VALUES, *options)
    objects = [each for each in yaml.safe_load_all(text) if each and each["kind"] == kind]
    return {each["metadata"]["name"].removeprefix("newsvoices-"): each for each in objects}


def pods(*options):
    workloads = render("Deployment", *options) | render("Job", *options)
    return {name: workload["spec"]["template"]["spec"] for name, workload in workloads.items()}


def settings_of(pod):
    """As if each secret's value were its key."""
    env = pod["containers"][0]["env"]
    return settings_from(
        {e["name"]: e["value"] if "value" in e else e["valueFrom"]["secretKeyRef"]["key"] for e in env}
    )


@pytest.mark.parametrize("options", [[], [GPU, KEDA, POLICIES, SASL, MONITORING, "--set=kafkaCaSecret=ca"]])
def test_helm_lint_passes(options):
    assert "0 chart(s) failed" in output("helm", "lint", "--strict", CHART, *REQUIRED_VALUES, *options)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("image.repository=", "set image.repository"),
        ("settings.kafka_brokers=", "set settings.kafka_brokers"),
        ("settings.token=open", "belongs in the Secret"),
        ("services.crawler.settings.db=postgresql://db", "belongs in the Secret"),
        ("services.tager.replicas=2", "tager"),
        ("services.tagger.replica=2", "replica"),
        ("settings.kafka_sasl_mechanism=GSSAPI", "SCRAM-SHA-512"),
    ],
)
def test_a_wrong_value_is_refused_by_name(value, message):
    done = call("helm", "template", CHART, *REQUIRED_VALUES, "--set", value)
    assert done.returncode and message in done.stderr


def test_a_service_s_own_settings_go_before_the_common_ones():
    common = '--set-json=settings={"host_delay": 0.5, "worker_megabytes": 1000000, "allow_private": true}'
    own = '--set-json=services.tagger.settings={"host_delay": 0, "allow_private": false}'
    rendered = pods(common, own)
    assert set(rendered) == {*SERVICES, "api", "migrate", "topics"}
    for name, pod in rendered.items():
        settings = settings_of(pod)
        assert (settings.host, settings.kafka_brokers, settings.worker_megabytes) == ("0.0.0.0", "kafka:9092", 1000000)
        assert (settings.host_delay, settings.allow_private) == ((0, False) if name == "tagger" else (0.5, True))


def test_a_secret_reaches_only_those_that_need_it():
    settings = {name: settings_of(pod) for name, pod in pods(SASL).items()}

    def holders(secret):
        return {name for name, each in settings.items() if secret in each.model_fields_set}

    assert holders("db") == {"crawler", "aggregator", "api", "migrate"}
    assert holders("kafka_password") == {*SERVICES, "topics"}
    assert (holders("token"), holders("proxy"), holders("commenter_key")) == ({"api"}, {"crawler"}, {"byline"})
    assert client_options(settings["tagger"])["sasl_mechanism"] == "SCRAM-SHA-512"


def test_the_brokers_authority_is_mounted_where_the_setting_points():
    pod = pods("--set=kafkaCaSecret=ca")["topics"]
    (volume,) = (each for each in pod["volumes"] if each.get("secret", {}).get("secretName") == "ca")
    (mount,) = (each for each in pod["containers"][0]["volumeMounts"] if each["name"] == volume["name"])
    assert str(settings_of(pod).kafka_ca_file) == f"{mount['mountPath']}/{volume['secret']['items'][0]['path']}"


def test_pods_are_read_only_and_have_time_to_drain():
    for pod in pods().values():
        assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
        assert pod["terminationGracePeriodSeconds"] > DRAIN_SECONDS
        assert not pod["enableServiceLinks"]


@pytest.mark.parametrize("options", [[], [GPU]])
def test_a_page_meets_its_memory_limit_before_the_pod_does(options):
    rendered = pods(*options)
    for pod in (rendered[stage.name] for stage in STAGES):
        settings, limit = settings_of(pod), pod["containers"][0]["resources"]["limits"]["memory"]
        assert int(limit.removesuffix("Gi")) * 1024 >= (settings.workers or 1) * (settings.worker_megabytes + 1024)


def test_the_api_answers_to_its_name_in_the_cluster_and_to_the_given_ones():
    hosts = settings_of(pods("--set=settings.allowed_hosts=voices.example")["api"]).allowed_hosts.split(",")
    assert {"newsvoices-api", "newsvoices-api.news.svc", "voices.example"} <= set(hosts)


def test_only_the_tagger_gets_the_gpu():
    rendered, plain = pods(GPU), pods()
    assert [name for name in rendered if rendered[name] != plain[name]] == ["tagger"]
    pod = rendered["tagger"]
    (container,), settings = pod["containers"], settings_of(pod)
    assert container["image"] == plain["tagger"]["containers"][0]["image"] + "-gpu"
    assert (settings.device, container["resources"]["limits"]["nvidia.com/gpu"]) == ("cuda", 1)
    assert container["resources"]["requests"]["cpu"] > settings.workers
    assert pod["nodeSelector"] and pod["tolerations"]


def test_keda_watches_each_group_on_its_topics_and_stops_at_the_partitions():
    replicas = "--set=services.tagger.replicas=0,services.aggregator.maxReplicas=2"
    options = [KEDA, "--set=settings.kafka_prefix=p,settings.kafka_partitions=4", replicas]
    scaled, deployments = render("ScaledObject", *options), render("Deployment", *options)
    assert {name for name, each in deployments.items() if "replicas" not in each["spec"]} == set(scaled)
    assert (scaled["tagger"]["spec"]["minReplicaCount"], scaled["tagger"]["spec"]["maxReplicaCount"]) == (0, 4)
    for service in CONSUMERS:
        # KEDA's definition takes any key here, and ignores one that is misspelt.
        assert [trigger["metadata"] for trigger in scaled[service.name]["spec"]["triggers"]] == [
            {
                "bootstrapServers": "kafka:9092",
                "consumerGroup": service.group("p"),
                "topic": topic.address("p"),
                "lagThreshold": "100",
                "offsetResetPolicy": "earliest",
                "tls": "disable",
            }
            for topic in service.reads
        ]


def test_keda_signs_in_as_the_services_do():
    options = [KEDA, SASL, "--set=kafkaCaSecret=ca"]
    (trigger,) = render("ScaledObject", *options)["tagger"]["spec"]["triggers"]
    assert (trigger["metadata"]["tls"], trigger["metadata"]["sasl"]) == ("enable", "scram_sha512")
    login = render("TriggerAuthentication", *options)[trigger["authenticationRef"]["name"]]
    assert [(each["parameter"], each["name"], each["key"]) for each in login["spec"]["secretTargetRef"]] == [
        ("username", "newsvoices", "kafka_username"),
        ("password", "newsvoices", "kafka_password"),
        ("ca", "ca", "ca.crt"),
    ]


def test_policies_admit_only_named_peers_and_let_only_the_crawler_reach_the_web():
    clients = '--set-json=networkPolicy.clients=[{"podSelector": {"matchLabels": {"app": "gateway"}}}]'
    policies = {name: each["spec"] for name, each in render("NetworkPolicy", POLICIES, clients).items()}
    assert set(policies) == {*SERVICES, "api"}
    assert [name for name, policy in policies.items() if "ingress" in policy] == ["api"]
    assert [name for name, policy in policies.items() if any("ports" not in r for r in policy["egress"])] == ["crawler"]


def test_alerts_watch_the_job_that_the_monitor_names():
    (monitor,) = render("ServiceMonitor", MONITORING).values()
    labels = render("Service", MONITORING)["metrics"]["metadata"]["labels"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= labels.items()
    assert {"targetLabel": "job", "replacement": "news/newsvoices"} in monitor["spec"]["endpoints"][0]["relabelings"]
    (group,) = render("PrometheusRule", MONITORING)["newsvoices"]["spec"]["groups"]
    for rule, original in zip(group["rules"], alert_rules(), strict=True):
        assert rule["expr"] == original["expr"].replace('job="newsvoices"', 'job="news/newsvoices"')
        assert rule["labels"] == original["labels"] | {"job": "news/newsvoices", "namespace": "news"}
        assert rule["annotations"] == original["annotations"]


def test_the_dashboard_arrives_whole():
    data = render("ConfigMap", MONITORING)["dashboard"]["data"]
    assert json.loads(data["newsvoices.json"]) == json.loads(DASHBOARD.read_bytes())
