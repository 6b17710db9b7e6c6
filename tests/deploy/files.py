"""Where the deployment files are, and how the product would read what they give it."""

import json
import os
from pathlib import Path
from unittest import mock

import typer.main
import yaml

from newsvoices.cli import app
from newsvoices.settings import Settings

ROOT = Path(__file__).parents[2]
COMPOSE = ROOT / "docker-compose.yml"
DOCKERFILE = ROOT / "deploy/Dockerfile"
CHART = ROOT / "deploy/helm/newsvoices"
ALERTS = CHART / "files/alerts.yml"
DASHBOARD = CHART / "files/dashboard.json"
MANUAL = ROOT / "docs/deployment.md"
REQUIRED_VALUES = ["--set=image.repository=registry.example/newsvoices", "--set=settings.kafka_brokers=kafka:9092"]
VARIABLES = {f"NEWSVOICES_{name.upper()}" for name in Settings.model_fields}


def load(path):
    return yaml.safe_load(path.read_text("utf-8"))


def alert_rules():
    return load(ALERTS)["groups"][0]["rules"]


def dashboard_queries():
    return [target["expr"] for panel in json.loads(DASHBOARD.read_bytes())["panels"] for target in panel["targets"]]


def settings_from(environment):
    """The settings of a process with these variables and no others."""
    assert {name for name in environment if name.startswith("NEWSVOICES_")} <= VARIABLES
    with mock.patch.dict(os.environ, environment, clear=True):
        return Settings()


def parse_command(args):
    """Raises for an unknown command, option or choice, and runs nothing."""
    command, args = typer.main.get_command(app), list(args)
    while hasattr(command, "commands"):
        command = command.commands[args.pop(0)]
    command.make_context("newsvoices", args)
