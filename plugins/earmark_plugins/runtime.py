"""Running ONNX graphs."""

import functools

import onnxruntime

from earmark import threads


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    return _open_session(graph, threads())


@functools.lru_cache(maxsize=4)
def _open_session(graph: bytes, thread_count: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count
    options.log_severity_level = 4  # Its errors are raised too.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    options.enable_mem_pattern = False  # It would keep a second set of buffers for each length of input.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
