"""Loads a model from its folder: `model.onnx` beside `manifest.json`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime
from pydantic import ValidationError

from newsvoices.errors import UsageError
from newsvoices.schemas.base import Frozen

SHIPPED = Path(__file__).with_name("models")
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


class Manifest(Frozen):
    """What a model is. `labels` names its inputs or outputs, so that code can refuse a model that it does not fit."""

    name: str
    checksum: str
    labels: tuple[str, ...] = ()
    thresholds: dict[str, float] = {}  # noqa: RUF012

    @property
    def version(self) -> str:
        """The start of the checksum, which changes whenever the weights do."""
        return self.checksum[:12]


@dataclass(frozen=True, slots=True)
class Model:
    """A graph that matches its manifest."""

    folder: Path
    manifest: Manifest

    @property
    def graph(self) -> bytes:
        return (self.folder / "model.onnx").read_bytes()

    def session(self) -> Any:
        """A new session on the CPU."""
        return open_session(self.folder / "model.onnx", CPU)


def open_session(graph: bytes | Path, provider: str) -> Any:
    """A session that runs on the calling thread. Callers share out the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = 1, 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On a CPU the fused form of a residual sum and its normalisation is slower than the two apart.
    unfused = ["SkipLayerNormFusion"] if provider == CPU else []
    return onnxruntime.InferenceSession(graph, options, providers=[provider], disabled_optimizers=unfused)


def find_model(name: str, models: Path | None, labels: tuple[str, ...] | None = None) -> Model:
    """The model of that name in the user's folder, or else the shipped one."""
    if models is not None and not any((models / shipped.name).is_dir() for shipped in SHIPPED.iterdir()):
        raise UsageError(f"{models}: no model is there; set NEWSVOICES_MODELS to a folder that holds one, as {name}/")
    return read_model(models / name if models and (models / name).is_dir() else SHIPPED / name, labels)


def read_model(folder: Path, labels: tuple[str, ...] | None = None) -> Model:
    """The model in a folder, checked against its checksum and against the labels that the caller expects."""
    try:
        manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        with (folder / "model.onnx").open("rb") as graph:
            checksum = hashlib.file_digest(graph, "sha256").hexdigest()
    except (OSError, ValidationError) as error:
        raise UsageError(f"{folder}: not a model; it needs model.onnx and a valid manifest.json") from error
    if checksum != manifest.checksum:
        raise UsageError(f"{folder}: model.onnx does not match the checksum in its manifest; copy the model again")
    if labels is not None and manifest.labels != labels:
        raise UsageError(f"{folder}: the model was made for another release of newsvoices; train it again")
    return Model(folder, manifest)


def write_model(folder: Path, graph: bytes, labels: tuple[str, ...], thresholds: dict[str, float]) -> None:
    """Saves a graph beside its manifest."""
    checksum = hashlib.sha256(graph).hexdigest()
    manifest = Manifest(name=folder.name, checksum=checksum, labels=labels, thresholds=thresholds)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(graph)
    (folder / "manifest.json").write_text(manifest.model_dump_json(indent=1) + "\n", "utf-8")
