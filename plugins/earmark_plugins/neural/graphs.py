"""Checking a graph from a model file, which may be damaged or a stranger's."""

from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from earmark import InputError
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP
from earmark_plugins.runtime import open_session

# Field numbers in ONNX's messages, which are read here without the onnx package.
_GRAPH, _WEIGHTS, _DATA_TYPE, _FLOAT_LIST, _RAW_DATA = 7, 5, 2, 4, 9
_FLOAT = 1
_EXTERNAL_FILE_KEY = b"location"
_TRIAL_STEPS = 3


def check_graph(graph: bytes, layers: int) -> None:
    if _EXTERNAL_FILE_KEY in graph:
        raise InputError("its network names external data, and a model may read no other file")
    try:
        tensors = [tensor for part in _read_field(graph, _GRAPH) for tensor in _read_field(part, _WEIGHTS)]
        floats = [tensor for tensor in tensors if _read_field(tensor, _DATA_TYPE) == [_FLOAT]]
        data = b"".join(
            part for tensor in floats for key in (_FLOAT_LIST, _RAW_DATA) for part in _read_field(tensor, key)
        )
        weights = np.frombuffer(data, "<f4")
    except (DecodeError, TypeError, ValueError):
        raise InputError("its network is damaged") from None
    try:
        spectra = np.ones((1, _TRIAL_STEPS * FRAMES_PER_STEP, BANDS), np.float32)
        logits = open_session(graph).run(None, {"spectra": spectra})[0]
    except Exception as error:  # onnxruntime's errors have no common root.
        raise InputError(f"its network is damaged ({str(error).strip()[-200:]})") from None
    if np.shape(logits) != (1, _TRIAL_STEPS, layers):
        raise InputError(f"its network does not give {layers} scores for each step")
    if not (np.isfinite(weights).all() and np.isfinite(logits).all()):
        raise InputError("its network holds NaN")


def _read_field(message: bytes, number: int) -> list[Any]:
    return [field.data for field in UnknownFieldSet(Empty.FromString(message)) if field.field_number == number]
