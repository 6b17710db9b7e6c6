"""Derives a floating-point graph from the shipped int8 one, since CUDA has no dynamic quantisation."""

from typing import Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def float_graph(quantised: bytes, precision: Literal["float16", "float32"]) -> bytes:
    """The same network with its matrices multiplied out, and all of its arithmetic in that precision."""
    model = onnx.load_from_string(quantised)
    graph, kind = model.graph, helper.np_dtype_to_tensor_dtype(np.dtype(precision))
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DynamicQuantizeMatMul":
            hidden, matrix, scales, _, bias = node.input
            weights[matrix] = weights[matrix] * weights.pop(scales)
            nodes.append(helper.make_node("MatMul", [hidden, matrix], [f"{matrix}.product"]))
            nodes.append(helper.make_node("Add", [f"{matrix}.product", bias], node.output))
        elif node.op_type == "Cast" and helper.get_node_attr_value(node, "to") == TensorProto.FLOAT:
            nodes.append(helper.make_node("Cast", node.input, node.output, to=kind))
        else:
            nodes.append(node)
    tensors = [
        numpy_helper.from_array(w.astype(precision) if w.dtype.kind == "f" else w, n) for n, w in weights.items()
    ]
    graph.output[0].type.tensor_type.elem_type = kind
    converted = helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors)
    result = helper.make_model(converted, opset_imports=model.opset_import, ir_version=model.ir_version)
    return bytes(result.SerializeToString())
