"""The boundary between Thinc and our torch modules: building, saving and stepping them."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

import srsly
from safetensors.torch import load, save
from thinc.api import Model, Optimizer, PyTorchShim, Shim, get_torch_default_device
from torch import nn

from ..errors import NestedNerError
from ..networks.optimiser import Optimiser, Settings

_SWITCHING = threading.Lock()


class TorchShim(Shim):
    """Holds a module that is built once its sizes, which come from the data, are known.

    The sizes are saved beside the weights, and no pickle is involved.
    """

    def __init__(self, build: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self.build = build
        self.sizes: dict[str, Any] = {}
        self.optimiser: Optimiser | None = None
        #: For whatever is computed from the weights. Emptied whenever they may change.
        self.derived: dict[str, Any] = {}

    def module(self, *, training: bool) -> Any:
        """The module, with the raw weights for training or the averaged ones for all else."""
        if self._model is None:
            raise NestedNerError(
                "The nested_ner pipe has no weights yet. Load a trained pipeline, or call "
                "nlp.initialize(get_examples) and train it."
            )
        with _SWITCHING:
            if self.optimiser is not None:
                self.optimiser.use(averaged=not training)
            if self._model.training != training:
                self._model.train(training)
                self.derived = {}
        return self._model

    def create(self, **sizes: Any) -> None:
        """Build the module with new weights."""
        self._model = self.build(**sizes).to(get_torch_default_device())
        self.sizes, self.optimiser, self.derived = sizes, None, {}

    def grow(self, **sizes: Any) -> None:
        """Build the module larger, keeping what it has learnt."""
        old = self.module(training=False)
        self.create(**self.sizes | sizes)
        for new, learnt in zip(self._model.parameters(), old.parameters(), strict=True):
            new.data[tuple(map(slice, learnt.shape))] = learnt.data
        for part, old_part in zip(self._model.modules(), old.modules(), strict=True):
            if hasattr(part, "take_over"):
                part.take_over(old_part)

    def finish_update(self, optimizer: Optimizer) -> None:
        # Our pipe has stepped by now. This is for an encoder that serves in another pipe.
        if any(parameter.grad is not None for parameter in self._model.parameters()):
            settings = _settings(optimizer)
            self.optimiser = self.optimiser or Optimiser([(self._model, 1.0)], settings, 0.0)
            self.module(training=True)
            self.optimiser.step(settings)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.module(training=False).to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self.optimiser, self.derived = None, {}

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        weights = self.module(training=False).state_dict()
        # A copy of each, since safetensors refuses the parts that levels share.
        tensors = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        return srsly.msgpack_dumps({"sizes": self.sizes, "weights": save(tensors)})

    def from_bytes(self, data: bytes) -> Self:
        if data:
            saved = srsly.msgpack_loads(data)
            self.create(**saved["sizes"])
            self._model.load_state_dict(load(saved["weights"]))
        return self


def shim_of(model: Model) -> TorchShim:
    (shim,) = model.shims
    assert isinstance(shim, TorchShim)
    return shim


def joint_optimiser(model: Model, sgd: Optimizer, factor: float, decay: float) -> Optimiser:
    """The one optimiser of all torch modules in a model, which is made on first use.

    Ours learn at `factor` times the rate, and a pretrained one at the rate itself.
    """
    shims: Sequence[Any] = [shim for node in model.walk() for shim in node.shims]
    ours = [shim for shim in shims if isinstance(shim, TorchShim)]
    modules = [(shim.module(training=True), factor) for shim in ours]
    optimiser = ours[0].optimiser
    if optimiser is None or any(shim.optimiser is not optimiser for shim in ours):
        modules += [(shim._model, 1.0) for shim in shims if isinstance(shim, PyTorchShim)]
        optimiser = Optimiser(modules, _settings(sgd), decay)
        for shim in ours:
            shim.optimiser = optimiser
    return optimiser


def step(model: Model, sgd: Optimizer, factor: float, decay: float) -> None:
    """Apply the gradients: ours and a transformer's by torch, any other layer's by Thinc."""
    joint_optimiser(model, sgd, factor, decay).step(_settings(sgd))
    model.finish_update(sgd)


def _settings(sgd: Optimizer) -> Settings:
    betas = float(sgd.b1), float(sgd.b2)
    return Settings(sgd.learn_rate, betas, sgd.eps, sgd.L2, sgd.L2_is_weight_decay, sgd.grad_clip)
