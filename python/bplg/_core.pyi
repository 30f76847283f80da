from collections.abc import Callable, Sequence
from typing import TypeAlias

_Axes: TypeAlias = Sequence[int]
_Context: TypeAlias = tuple[int, int | None, int, Callable[[int], object] | None]

version: str
max_rank: int

def gpu_count() -> int: ...
def clear_caches() -> None: ...
def set_cache_limit(limit: int, /) -> None: ...
def cache_limit() -> int: ...
def cache_bytes() -> int: ...
def synchronize(device: int, /) -> None: ...
def allocate(shape: Sequence[int], type: str, device: int, /) -> object: ...
def can_overwrite(x: object, /) -> bool: ...
def next_fast_len(target: int, real: bool, /) -> int: ...
def convolved_shape(a: Sequence[int], b: Sequence[int], axes: _Axes, mode: int, /) -> list[int]: ...
def convolve(a: object, b: object, out: object, axes: _Axes, context: _Context, mode: int, /) -> None: ...
def solve_tridiagonal(*arguments: object) -> None: ...

# These take (x, out, axes, norm, context), and then the options of their family.
fft: Callable[..., None]
ifft: Callable[..., None]
rfft: Callable[..., None]
irfft: Callable[..., None]
dht: Callable[..., None]
idht: Callable[..., None]
dct: Callable[..., None]
idct: Callable[..., None]
dst: Callable[..., None]
idst: Callable[..., None]

# These take (x, out, axes, context), and then the options of their family.
wht: Callable[..., None]
ntt: Callable[..., None]
intt: Callable[..., None]
scan: Callable[..., None]
sort: Callable[..., None]
