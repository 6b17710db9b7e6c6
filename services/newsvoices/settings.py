"""Every setting. Each is read from the variable `NEWSVOICES_<NAME>`."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    """Command-line options override these."""

    model_config = SettingsConfigDict(
        env_prefix="NEWSVOICES_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    db: str = "newsvoices.db"
    """The store: the path of a SQLite file, or a `postgresql://` URL."""
    retention_days: float = Field(30, gt=0)
    """Days for which raw pages and the content of dead letters are kept."""
    sections: Path | None = None
    """A TOML file that adds to the common list of sections."""

    host: str = "127.0.0.1"
    """The address on which servers listen."""
    port: int = Field(8000, ge=0, le=65535)
    """The port of the dashboard, or of a service's metrics and health routes."""
    token: SecretStr | None = None
    """Opens names, sentences and writes. Without it, a new one is made at each start and printed."""
    allowed_hosts: str | None = None
    """Host names by which the dashboard may be reached, besides loopback, separated by commas."""
    log_format: Literal["text", "json"] = "text"
    """The form of the log on standard error."""

    allow_private: bool = False
    """Whether the crawler may reach private, loopback and link-local addresses."""
    host_delay: float = Field(2, ge=0)
    """The least seconds between two requests to one host."""
    fetch_timeout: float = Field(30, gt=0)
    """The most seconds for one request, from DNS to the last byte."""
    connections: int = Field(64, ge=1)
    """The most hosts that one crawler reads at once."""
    contact: str | None = None
    """An address or URL for the User-Agent, so that publishers can reach you."""
    proxy: SecretStr | None = None
    """The URL of an HTTP proxy for the crawler."""

    models: Path | None = None
    """A folder whose subfolders replace the shipped models of the same name."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the tagger runs. `cuda` fails without a GPU, and `auto` takes one when there is one."""
    threads: int = Field(1, ge=1)
    """The cores that one tagger uses. Without it, the command `tag` uses up to eight."""
    workers: int | None = Field(None, ge=1)
    """Child processes that run stages. The default is one for each core locally, and one in a Kafka service."""
    page_seconds: float = Field(30, gt=0)
    """The most CPU seconds that a stage may spend on one page."""
    worker_megabytes: int = Field(2048, ge=256)
    """The most resident memory that a child process may use beyond its loaded models."""

    commenter_key: SecretStr | None = None
    """The key with which commenters' names are hashed. Without it, each process makes one and forgets it."""
    keep_commenter_names: bool = False
    """Whether commenters' names are stored instead of their hashes."""

    kafka_brokers: str = "127.0.0.1:9092"
    """Bootstrap servers, separated by commas."""
    kafka_prefix: str = "newsvoices"
    """The start of every topic's and consumer group's name."""
    kafka_partitions: int = Field(12, ge=1)
    """Partitions of each topic, which cap the useful replicas of a service."""
    kafka_replication: int = Field(1, ge=1)
    """The replication factor of new topics."""
    kafka_retention_days: float = Field(7, gt=0)
    """Days for which Kafka keeps events."""
    kafka_tls: bool = False
    """Whether to reach the brokers over TLS."""
    kafka_ca_file: Path | None = None
    """Certificates to trust instead of the system's."""
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """The SASL mechanism, if the brokers need one."""
    kafka_username: str | None = None
    """The SASL user."""
    kafka_password: SecretStr | None = None
    """The SASL password."""
    republish_seconds: float = Field(3600, gt=0)
    """Seconds after which a published page with no result is published again."""
