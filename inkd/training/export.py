"""A trained network as one small ONNX file."""

import copy
import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from inkd.formats.registry import write_output
from inkd.glyphs.form import SIZE_PX

SOME_GLYPHS = {"glyphs": torch.zeros(2, SIZE_PX, SIZE_PX, dtype=torch.uint8)}

_HALVED_FROM = 256  # weights; smaller tensors may be exact constants


def export(
    net: nn.Module,
    example: Mapping[str, torch.Tensor],
    out: Path,
    facts: Mapping[str, str] | None = None,
    free_axes: Sequence[Sequence[int]] | None = None,  # of each input, in place of its batch
) -> None:
    """The inputs are named as in `example`, whose batches stand for any size."""
    sizes = zip(example, free_axes or [[0]] * len(example), strict=True)
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # By tracing, which takes a twentieth of the newer exporter's time.
        torch.onnx.export(
            copy.deepcopy(net).cpu().eval(),
            tuple(each.cpu() for each in example.values()),
            file,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes={name: list(axes) for name, axes in sizes},
            opset_version=18,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    _halve_weights(model.graph)
    onnx.helper.set_model_props(model, dict(facts or {}))
    write_output(model.SerializeToString(), out)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Stores them as float16. onnxruntime widens them again as it loads the model."""
    for weights in graph.initializer:
        values, name = onnx.numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size >= _HALVED_FROM:
            weights.CopyFrom(
                onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half")
            )
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
