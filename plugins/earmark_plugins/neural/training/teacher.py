"""YAMNet as a teacher. It learnt from thousands of hours of real audio, which our sources cannot match.

The network is trained to predict the teacher's embedding and classes too, through a head that is never exported.
The teacher also finds sources that are not what their folder says.
"""

from pathlib import Path

import flatbuffers
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from torch import Tensor, nn
from torch.nn import functional

from earmark import InputError
from earmark_plugins.framing import Floats
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP
from earmark_plugins.neural.training.columns import teacher_input

PATCH_STEPS = 6
"""The teacher hears 0.96 s at a time."""
_PATCH_ROWS = 2 * PATCH_STEPS * FRAMES_PER_STEP
_EMBEDDING, _CLASSES = 1024, 521
_SPEECH, _MUSIC = 0, 132
_USUAL_POWER = 0.004


class Teacher:
    """The model in a `yamnet.tflite`, cut open so that it takes spectra and also gives its embedding."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        if not schema.Model.ModelBufferHasIdentifier(content, 0):
            raise InputError(f"{path} is not YAMNet's TFLite file")
        model = schema.ModelT.InitFromPackedBuf(content, 0)
        graph = model.subgraphs[0]
        names = [tensor.name.decode() for tensor in graph.tensors]
        self._patch = names.index("feature_patch")
        self._embedding = names.index("tower0/network/layer28/reduce_mean")
        self._classes = int(graph.outputs[0])
        first = next(place for place, step in enumerate(graph.operators) if self._patch in step.inputs)
        graph.operators = graph.operators[first:]
        graph.inputs, graph.outputs = [self._patch], [self._embedding, self._classes]
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        self._model = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
        self._model.allocate_tensors()

    def listen(self, columns: Tensor) -> Floats:
        """For each whole patch, the embedding and then each class's probability."""
        levelled = columns * (_USUAL_POWER / (BANDS * columns[:, :BANDS].mean() + 1e-20))
        rows = teacher_input(levelled.numpy())
        heard = np.empty((len(rows) // _PATCH_ROWS, _EMBEDDING + _CLASSES), np.float32)
        for index, patch in enumerate(heard):
            self._model.set_tensor(self._patch, rows[None, index * _PATCH_ROWS : (index + 1) * _PATCH_ROWS])
            self._model.invoke()
            embedding = self._model.get_tensor(self._embedding).ravel() + np.float32(128)  # Its zero is −128.
            patch[:_EMBEDDING] = np.sqrt(embedding)
            patch[_EMBEDDING:] = self._model.get_tensor(self._classes)
        return heard

    def hear_speech_and_music(self, columns: Tensor) -> tuple[float, float]:
        """The mean probability of each in a clip. One that is shorter than a patch is repeated."""
        repeats = PATCH_STEPS * FRAMES_PER_STEP // len(columns) + 1
        classes = self.listen(columns.float().repeat(repeats, 1))[:, _EMBEDDING:].mean(axis=0)
        return float(classes[_SPEECH]), float(classes[_MUSIC])


class Pupil(nn.Module):
    """Predicts what the teacher hears from the network's own description of each step."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Sequential(nn.Linear(width, 512), nn.ReLU(), nn.Linear(512, _EMBEDDING))
        self.classes = nn.Linear(width, _CLASSES)
        nn.init.constant_(self.classes.bias, -6)

    def forward(self, described: Tensor, heard: Tensor) -> Tensor:
        """The losses on the embedding and on the classes."""
        patches = functional.avg_pool1d(described[..., 0], PATCH_STEPS).transpose(1, 2)
        embedding, classes = heard.split([_EMBEDDING, _CLASSES], dim=2)
        centred = embedding - embedding.mean()
        on_embedding = functional.mse_loss(self.embedding(patches).float(), centred) / centred.var()
        on_classes = functional.binary_cross_entropy_with_logits(self.classes(patches).float(), classes)
        return torch.stack([on_embedding, on_classes * _CLASSES])
