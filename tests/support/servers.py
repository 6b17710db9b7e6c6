"""Real PostgreSQL and Apache Kafka servers on loopback. What the machine lacks is installed into a cache folder."""

import base64
import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg

ROOT = os.geteuid() == 0
# PostgreSQL will not run as root, and its stand-in user cannot read root's home.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or ("/var/cache" if ROOT else Path.home() / ".cache")) / "newsvoices"
KAFKA_VERSION = "4.3.1"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>newsvoices</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
"""


def wait_until(condition, what, seconds=600):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name, conda, debian):
    """The path of a program: the machine's own, or else conda-forge's or Debian's."""
    prefix = CACHE / conda.partition(">")[0]

    def find():
        debian_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        return shutil.which(name, path=os.pathsep.join(map(str, [*debian_folders, os.environ["PATH"], prefix / "bin"])))

    if not find():
        if installer := shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda"):
            _run(installer, "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", conda)
        elif ROOT and shutil.which("apt-get"):
            _run("apt-get", "update")
            _run("apt-get", "install", "--yes", "--no-install-recommends", debian)
    if not (found := find()):
        raise RuntimeError(f"{name} is missing: install {debian}, or micromamba so that the tests can fetch it")
    return Path(found).resolve()


def _run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")


class Server:
    """A process with a folder and a port of its own. It keeps both over a restart."""

    account = {}  # noqa: RUF012
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"newsvoices-{type(self).__name__.lower()}-"))
        self.process = None

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.prepare()
            self.start()
            undo.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, cwd=self.folder, **self.account
            )
        wait_until(lambda: self.process.poll() is not None or self.ready(), type(self).__name__)
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()[-3000:]}")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()


class Postgres(Server):
    account = {"user": "nobody"} if ROOT else {}
    stop_signal = signal.SIGINT  # Its fast shutdown, which cuts off every client.

    @property
    def address(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        self.programs = program("initdb", conda="postgresql", debian="postgresql").parent
        if ROOT:
            shutil.chown(self.folder, **self.account)
        options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"]
        _run(self.programs / "initdb", *options, "data", cwd=self.folder, **self.account)

    def command(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        return [self.programs / "postgres", *options]

    def ready(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.address):
            return True


class Kafka(Server):
    """One broker in KRaft mode. At `secure_address` it wants TLS, signed by `certificate`, and a SASL password."""

    stop_signal = signal.SIGKILL
    username, password = "newsvoices", "for-tests-only"

    def __init__(self, gathering_seconds=0):
        """A new consumer group waits `gathering_seconds` for more members."""
        super().__init__()
        self._gathering_seconds = gathering_seconds
        self.address, self.secure_address = f"127.0.0.1:{self.port}", f"127.0.0.1:{free_port()}"
        self.certificate = self.folder / "broker.pem"

    def prepare(self):
        java = program("java", conda="openjdk>=17", debian="default-jre-headless")
        lean = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        self.java = [java, *lean, "-cp", _kafka_jars(java) / "*"]
        keytool = [java.with_name("keytool"), "-keystore", "broker.p12", "-storepass", self.password]
        subject = ["-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"]
        _run(*keytool, "-genkeypair", "-keyalg", "EC", *subject, cwd=self.folder)
        _run(*keytool, "-exportcert", "-rfc", "-file", self.certificate, cwd=self.folder)
        properties = "".join(f"{name}={value}\n" for name, value in self._properties().items())
        (self.folder / "server.properties").write_text(properties)
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        user = f"SCRAM-SHA-512=[name={self.username},password={self.password}]"
        options = ["--standalone", f"--cluster-id={cluster}", "--config=server.properties", f"--add-scram={user}"]
        _run(*self.java, "kafka.tools.StorageTool", "format", *options, cwd=self.folder)

    def _properties(self):
        controller = f"127.0.0.1:{free_port()}"
        return {
            "node.id": 1,
            "process.roles": "broker,controller",
            "listeners": f"PLAINTEXT://{self.address},SASL_SSL://{self.secure_address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": controller,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "ssl.keystore.location": "broker.p12",
            "ssl.keystore.password": self.password,
            "log.dirs": self.folder / "data",
            "log.cleaner.dedupe.buffer.size": 2**22,
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 1000 * self._gathering_seconds,
            "broker.heartbeat.interval.ms": 500,
        }

    def command(self):
        return [*self.java, "kafka.Kafka", "server.properties"]

    def ready(self):
        return b"Kafka Server started" in (self.folder / "log").read_bytes()


def _kafka_jars(java):
    jars = CACHE / f"kafka-{KAFKA_VERSION}"
    if not jars.is_dir():
        maven = program("mvn", conda="maven", debian="maven")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            Path(folder, "pom.xml").write_text(POM)
            options = ["--batch-mode", f"-Dmaven.repo.local={folder}/repository", "-DoutputDirectory=jars"]
            environment = os.environ | {"JAVA_HOME": str(java.parents[1])}
            _run(maven, *options, "dependency:copy-dependencies", cwd=folder, env=environment)
            Path(folder, "jars").rename(jars)
    return jars


@contextlib.contextmanager
def postgres():
    """The URL of a new PostgreSQL server."""
    with Postgres() as server:
        yield server.address
