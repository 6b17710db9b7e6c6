"""A real Kubernetes control plane on loopback. It has no kubelet, so pods are made but never run."""

import contextlib
import json
import os
import secrets
import signal
import subprocess

from tests.support.servers import Server, free_port
from tests.support.tools import call, output, tool


class Part(Server):
    stop_signal = signal.SIGKILL

    def prepare(self):
        """Needs nothing."""

    def ready(self):
        """Its clients wait for it."""
        return True


class Etcd(Part):
    def command(self):
        url = f"http://127.0.0.1:{self.port}"
        peers = f"--listen-peer-urls=http://127.0.0.1:{free_port()}"
        return [tool("etcd"), "--data-dir=data", f"--listen-client-urls={url}", f"--advertise-client-urls={url}", peers]


class ApiServer(Part):
    def __init__(self, etcd):
        super().__init__()
        self._etcd, self.kubeconfig = etcd, self.folder / "kubeconfig"
        # Whatever cluster the developer's own variables and files name, these tools reach only this one.
        self.env = {"KUBECONFIG": str(self.kubeconfig), "HOME": str(self.folder), "PATH": os.environ["PATH"]}

    def prepare(self):
        token = secrets.token_hex()
        (self.folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", self.folder / "accounts.key"], check=True, capture_output=True)
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": "certificates/apiserver.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "news"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(config))

    def command(self):
        return [
            tool("kube-apiserver"),
            f"--etcd-servers=http://127.0.0.1:{self._etcd.port}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certificates",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-account-issuer=https://localhost",
            "--service-cluster-ip-range=10.96.0.0/24",
        ]

    def ready(self):
        return call("kubectl", "get", "--raw=/readyz", env=self.env).returncode == 0

    def kubectl(self, *args, **options):
        return output("kubectl", *args, env=self.env, **options)

    def items(self, kind, selector=""):
        return json.loads(self.kubectl("get", kind, f"--selector={selector}", "--output=json"))["items"]


class Controllers(Part):
    def __init__(self, api):
        super().__init__()
        self._api = api

    def command(self):
        return [
            tool("kube-controller-manager"),
            f"--kubeconfig={self._api.kubeconfig}",
            "--controllers=deployment,replicaset,job,serviceaccount,disruption",
            "--leader-elect=false",
            "--secure-port=0",
        ]


@contextlib.contextmanager
def control_plane():
    """The API server of a new cluster."""
    with Etcd() as etcd, ApiServer(etcd) as api, Controllers(api):
        yield api
