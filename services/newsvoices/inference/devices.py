"""Chooses between the CPU and CUDA, and never falls back in silence."""

import ctypes
from typing import Any

import onnxruntime

from newsvoices.errors import UsageError
from newsvoices.inference.model import CPU, CUDA, Model, open_session


def choose_provider(device: str) -> str:
    """The ONNX Runtime provider for the setting `device`."""
    if device == "cpu":
        return CPU
    if CUDA not in onnxruntime.get_available_providers():
        lack = "this ONNX Runtime has no CUDA support; replace onnxruntime with onnxruntime-gpu"
    elif not _gpu_present():
        lack = "no NVIDIA GPU was found; check the driver"
    else:
        return CUDA
    if device == "cuda":
        raise UsageError(f"NEWSVOICES_DEVICE is cuda, but {lack}, or set it to cpu")
    return CPU


def _gpu_present() -> bool:
    try:
        return not ctypes.CDLL("libcuda.so.1").cuInit(0)
    except OSError:
        return False


def start_session(model: Model, provider: str) -> Any:
    """The int8 graph on the CPU, or a half-precision graph of the same weights on CUDA."""
    if provider == CPU:
        return model.session()
    try:
        from newsvoices.inference.precision import float_graph
    except ModuleNotFoundError as error:
        raise UsageError("CUDA needs the onnx package; install it, or set NEWSVOICES_DEVICE to cpu") from error
    onnxruntime.preload_dlls()
    session = open_session(float_graph(model.graph, "float16"), CUDA)
    if CUDA not in session.get_providers():
        raise UsageError("CUDA could not start; install CUDA 13 and cuDNN 9, or set NEWSVOICES_DEVICE to cpu")
    session.disable_fallback()
    return session
