"""Single-precision arithmetic on a CPU, without doubling the memory that a large model's weights take."""

from functools import partial
from typing import Any

# A smaller model is widened whole, which takes at most 4 GB.
_LARGE_MODEL = 1e9
# So many weights are widened at a time, which keeps them in the processor's cache.
_BLOCK = 2**18


def use_single_precision(model: Any, large: float = _LARGE_MODEL) -> None:
    """The results are those of `model.float()`. A large model's matrices stay as they were stored."""
    import torch

    if model.num_parameters() >= large:
        for layer in (module for module in model.modules() if type(module) is torch.nn.Linear):
            layer.forward = partial(_multiply, layer, layer.weight.data)
            # A new parameter, since the output layer may share the old one with the embeddings.
            layer.weight = torch.nn.Parameter(torch.empty(0), requires_grad=False)
    model.float()


def _multiply(layer: Any, weight: Any, values: Any) -> Any:
    tokens = values.detach().reshape(-1, weight.shape[1])
    product = _multiply_in_blocks(weight, tokens.T.contiguous())
    product = product.T.contiguous().view(*values.shape[:-1], len(weight))
    return product if layer.bias is None else product + layer.bias


def _multiply_in_blocks(weight: Any, columns: Any) -> Any:
    import torch

    n_rows = max(1, _BLOCK // weight.shape[1])
    # One buffer serves every block, since fresh memory costs more than the arithmetic.
    widened, product = torch.empty(n_rows, weight.shape[1]), torch.empty(len(weight), columns.shape[1])
    for block, rows in zip(weight.split(n_rows), product.split(n_rows), strict=True):
        torch.mm(widened[: len(block)].copy_(block), columns, out=rows)
    return product
