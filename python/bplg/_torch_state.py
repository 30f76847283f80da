"""What PyTorch is doing with some tensors. No public function of its own tells most of this."""

from collections.abc import Sequence
from typing import Any


def have_memory(torch: Any, tensors: Sequence[Any], *, despite_watchers: bool = False) -> bool:  # noqa: ANN401
    """Whether they are ordinary tensors, and no transform, mode or tracer would miss a call on them.

    A watcher is a mode that makes no graph, such as the one that counts operations.
    """
    core = torch._C
    if core._are_functorch_transforms_active() or core._is_tracing():
        return False
    if core._len_torch_dispatch_stack():
        keys = core._TorchDispatchModeKey
        if not despite_watchers or any(
            map(core._get_dispatch_mode, (keys.PROXY, keys.FAKE, keys.FUNCTIONAL))
        ):
            return False
    for x in tensors:
        if type(x) is not torch.Tensor and type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            return False
        if not core._has_storage(x) or x._is_zerotensor() or x.is_meta:
            return False
    return True


def are_recorded(torch: Any, tensors: Sequence[Any]) -> bool:  # noqa: ANN401
    """Whether autograd wants a derivative with respect to any of them, in either mode."""
    forward = torch.autograd.forward_ad
    for x in tensors:
        if x.requires_grad and torch.is_grad_enabled():
            return True
        if forward._current_level >= 0 and forward.unpack_dual(x).tangent is not None:
            return True
    return False


def may_read(torch: Any, tensors: Sequence[Any]) -> bool:  # noqa: ANN401
    """Whether their values can be used outside PyTorch, and no derivative is lost by that."""
    return have_memory(torch, tensors, despite_watchers=True) and not are_recorded(torch, tensors)
