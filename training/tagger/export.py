"""Writes a trained network as an int8 ONNX graph with fused attention."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from newsvoices.tagger.encoding import PAD, WIDTH
from training.tagger.network import Network

_FUSED = "com.microsoft"
_SEVEN_BITS = 63
"""Full eight-bit weights overflow the integer products of processors without VNNI."""


class _Graph:
    """Collects nodes. An input is the name of a node's output, or the weights themselves."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []

    def add(self, operator: str, *inputs: str | Tensor | NDArray[Any], outputs: int = 1, **attributes: Any) -> Any:
        names = [f"n{len(self.nodes)}.{place}" for place in range(outputs)]
        self.nodes.append(helper.make_node(operator, [self._name(given) for given in inputs], names, **attributes))
        return names if outputs > 1 else names[0]

    def _name(self, given: str | Tensor | NDArray[Any]) -> str:
        if isinstance(given, str):
            return given
        self.weights.append(numpy_helper.from_array(_array(given), f"w{len(self.weights)}"))
        return str(self.weights[-1].name)

    def dense(self, hidden: str, layer: nn.Linear) -> str:
        weights, scales = _quantise(_array(layer.weight), _SEVEN_BITS)
        return str(self.add("DynamicQuantizeMatMul", hidden, weights.T.copy(), scales, "", layer.bias, domain=_FUSED))

    def normalise(self, hidden: str, skipped: str, norm: nn.LayerNorm) -> str:
        summed = self.add("Add", hidden, skipped)
        return str(self.add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps))


def _array(weights: Tensor | NDArray[Any]) -> NDArray[Any]:
    return weights.detach().cpu().numpy() if isinstance(weights, Tensor) else weights


def _quantise(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = (np.maximum(np.abs(rows).max(axis=1), 1e-8) / largest).astype(np.float32)
    return np.round(rows / scales[:, None]).astype(np.int8), scales


def to_onnx(network: Network) -> bytes:
    """A graph from `pieces` and `features` to `scores`."""
    graph = _Graph()
    hidden = _embed(graph, network)
    present = graph.add("Not", graph.add("Equal", "pieces", np.array(PAD, np.int32)))
    lengths = graph.add("ReduceSum", graph.add("Cast", present, to=TensorProto.INT32), np.array([1]), keepdims=0)
    for layer in network.layers:
        thirds = graph.add("Split", graph.dense(hidden, layer.project), outputs=3, axis=2, num_outputs=3)
        attended = graph.add("MultiHeadAttention", *thirds, "", lengths, num_heads=layer.heads, domain=_FUSED)
        hidden = graph.normalise(graph.dense(attended, layer.mix), hidden, layer.mixed)
        wide = graph.dense(hidden, layer.widen)
        inner = graph.add("Relu", wide) if layer.activation == "relu" else graph.add("Gelu", wide, domain=_FUSED)
        hidden = graph.normalise(graph.dense(inner, layer.shrink), hidden, layer.shrunk)
    graph.add("Add", graph.add("MatMul", hidden, _array(network.heads.weight).T.copy()), network.heads.bias)
    graph.nodes[-1].output[0] = "scores"
    shape = ["sentences", "pieces"]
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name in ("pieces", "features")]
    scores = helper.make_tensor_value_info("scores", TensorProto.FLOAT, [*shape, WIDTH])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "tagger", inputs, [scores], graph.weights),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


def _embed(graph: _Graph, network: Network) -> str:
    rows, scales = _quantise(_array(network.pieces), 127)
    pieces = graph.add("Cast", graph.add("Gather", rows, "pieces"), to=TensorProto.FLOAT)
    pieces = graph.add("Mul", pieces, graph.add("Gather", scales[:, None], "pieces"))
    positions = graph.add("Slice", network.positions, np.array([0]), graph.add("Shape", "pieces", start=1))
    features = graph.add("Gather", network.features, "features")
    return graph.normalise(graph.add("Add", pieces, positions), features, network.embedded)
