"""Stages that fail on demand. `python -m tests.support.faulty` is the `newsvoices` command with them in place.

A page whose URL ends in `/<stage>-<fault>` sets that fault off, unless the file that `FAULTS_FIXED` names exists.
Each page also takes `FAULTS_DELAY` seconds, so that a test can interrupt a run without spending CPU on it.
"""

import os
import pkgutil
import signal
import time
from pathlib import Path

from newsvoices import topology
from newsvoices.errors import UsageError
from newsvoices.schemas.articles import Article
from newsvoices.schemas.events import ExtractedArticle
from newsvoices.stage import Rejected, Skipped

_kept = []


def _set_off(fault):
    match fault:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "raise":
            raise ZeroDivisionError("a bug\x00\x1b[2J")
        case "hang":
            Path(os.environ.get("FAULTS_HANGING", os.devnull)).write_text("hanging")
            sum(range(10**18))  # In C, so it heeds neither a signal handler nor a closed pipe.
        case "sleep":
            time.sleep(600)
        case "nap":
            time.sleep(1.5)
        case "hog":
            _kept.append(b"x" * 300_000_000)
            time.sleep(600)
        case "leak":
            _kept.append(b"x" * 300_000_000)
        case "print":
            os.write(1, b"noise from a library\n")
        case "reject":
            return Rejected("nonsense", "it makes no sense")
        case "skip":
            return Skipped("paywalled")
    return None


class Faulty:
    def __init__(self, name, stage):
        self._name, self._stage = name, stage
        self.models = stage.models
        self.provider = os.environ.get(f"FAULTS_{name.upper()}_PROVIDER", "CPUExecutionProvider")

    def process(self, events):
        time.sleep(float(os.environ.get("FAULTS_DELAY", 0)) * len(events))
        faults = [self._fault(event.capture.url or "") for event in events]
        return [fault or outcome for fault, outcome in zip(faults, self._stage.process(events), strict=True)]

    def _fault(self, url):
        _, found, fault = url.rpartition(f"/{self._name}-")
        fixed = "FAULTS_FIXED" in os.environ and Path(os.environ["FAULTS_FIXED"]).exists()
        return _set_off(fault) if found and not fixed else None


class _Witness:
    """Loads no model. Its articles' titles say which process made them, and their text in how large a batch."""

    models = {"witness": "1"}  # noqa: RUF012

    def process(self, events):
        article = Article(title=str(os.getpid()), text=str(len(events)))
        return [ExtractedArticle(capture=event.capture, article=article) for event in events]


def witness(settings):
    return Faulty("extractor", _Witness())


def unloadable(settings):
    raise UsageError("the model is missing")


def _real(service):
    return lambda settings: Faulty(service.name, pkgutil.resolve_name(service.stage)(settings))


extractor, byline, tagger = map(_real, topology.STAGES)

if __name__ == "__main__":
    from newsvoices.cli import main

    for service in topology.STAGES:
        object.__setattr__(service, "stage", f"tests.support.faulty:{service.name}")
    main()
