"""Crossing between torch and the NumPy arrays that the kernels take."""

import numpy as np
import torch
from torch import Tensor

# glibc hands freed memory back to the system until it has seen one large block freed. Without
# this, every batch faults its arrays in anew, which takes an eighth of the time.
np.empty(30 * 2**20, np.uint8)


def host(tensor: Tensor) -> np.ndarray:
    """A tensor's values, without a copy where it is already on the CPU."""
    return tensor.numpy(force=True)


def beside(tensor: Tensor, array: np.ndarray) -> Tensor:
    """An array's values on the tensor's device."""
    values = torch.from_numpy(array)
    return values if tensor.is_cpu else values.to(tensor.device)
