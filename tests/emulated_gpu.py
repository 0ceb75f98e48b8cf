"""A CUDA device made of the CPU, which holds code to a GPU's rules.

A tensor is on it if its storage is marked. As on a real one, a call that mixes it with a tensor of the host fails,
and so do a generator of the other side and NumPy. Kernels, speed, memory and compiling are not emulated.
"""

from contextlib import ExitStack, contextmanager, nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, resolve_name

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
CARDS = {"A100": ((8, 0), 40 * 2**30), "T4": ((7, 5), 15 * 2**30)}  # compute capability and memory
_INDEXING = {"__getitem__", "__setitem__", "index_put_", "index_put"}  # their indices may lie with the host
_CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "backward", "grad", "view_as", "expand_as"}
_CROSSING |= {"_pack_padded_sequence", "_pad_packed_sequence"}  # lengths lie with the host
_Generator = torch.Generator


def _on_gpu(tensor):
    return hasattr((tensor._values() if tensor.is_sparse else tensor).untyped_storage(), "on_gpu")


def _marked(result):
    for tensor in _tensors(result):
        if not tensor.is_meta:
            (tensor._values() if tensor.is_sparse else tensor).untyped_storage().on_gpu = True
    return result


def _tensors(tree):
    if isinstance(tree, list | tuple):
        return [tensor for each in tree if not isinstance(each, int) for tensor in _tensors(each)]
    return [tree] if isinstance(tree, Tensor) else []


def _is_gpu(device):
    return isinstance(device, int) or torch.device(device).type == "cuda"


class _PlacedGenerator(_Generator):
    def __new__(cls, device="cpu"):
        made = super().__new__(cls)
        made.on_gpu = _is_gpu(device)
        return made

    def __init__(self, device="cpu"):
        pass

    @property
    def device(self):
        return GPU if self.on_gpu else CPU


class _Rules(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = func.__name__, dict(kwargs or {})
        if name == "__get__":
            return self._attribute(func, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._moved(name, *args, **kwargs)
        if name == "pin_memory":
            assert not _on_gpu(args[0]), "only a tensor of the host can be pinned"
            return args[0].clone()
        given = [each for each in _tensors([*args, *kwargs.values()]) if not each.is_meta]
        there = any(map(_on_gpu, given))
        if name in ("numpy", "__array__") and there and not kwargs.get("force"):
            raise TypeError("can't convert a cuda tensor to numpy")
        if (device := kwargs.get("device")) is not None and name != "_parse_to":
            if name in ("as_tensor", "asarray") and given:
                return self._moved("to", given[0], device=device, dtype=kwargs.get("dtype"))
            there = _is_gpu(device)
            kwargs["device"] = CPU if there else device
        elif there and name not in _CROSSING:
            self._check(func, args, given)
        generator = kwargs.get("generator")
        if generator is not None and getattr(generator, "on_gpu", False) != there:
            raise RuntimeError(f"{name} on {GPU if there else CPU} got a generator of {generator.device}")
        with torch.backends.mkldnn.flags(False, None, None) if name == "lstm" else nullcontext():  # it has no fp16
            result = func(*args, **kwargs)
        if name in ("_pack_padded_sequence", "_pad_packed_sequence"):
            _marked(result[:1] if there else ())
        elif there:  # a view or an operation in place stays where it is
            held = {each.untyped_storage() for each in given if not each.is_sparse}
            _marked([each for each in _tensors(result) if each.is_sparse or each.untyped_storage() not in held])
        return result

    def _attribute(self, getter, tensor):
        name = getter.__self__.__name__ if hasattr(getter.__self__, "__name__") else ""
        if name not in ("device", "is_cuda", "is_cpu", "grad") or tensor.is_meta or not _on_gpu(tensor):
            return getter(tensor)
        return _marked(getter(tensor)) if name == "grad" else {"device": GPU, "is_cuda": True, "is_cpu": False}[name]

    def _moved(self, name, tensor, *args, copy=False, **kwargs):
        if name in ("cpu", "cuda"):
            device, dtype = torch.device(name), None
        elif args and isinstance(other := args[0], Tensor):
            device, dtype = GPU if _on_gpu(other) else other.device, other.dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        was = _on_gpu(tensor)
        there = was if device is None else _is_gpu(device)
        result = tensor.to(device=None if there else device, dtype=dtype, copy=copy or there != was)
        return _marked(result) if there else result

    def _check(self, func, args, given):
        if func.__name__ in _INDEXING:
            # One value may be copied across; several need to be there, unless the place is a plain slice.
            given = [args[0], *(_tensors(args[2:3]) if any(each.dim() for each in _tensors(args[1])) else [])]
            wrong = any(each.dim() and _on_gpu(each) != _on_gpu(args[0]) for each in given[1:])
            wrong |= not _on_gpu(args[0]) and any(each.dim() and _on_gpu(each) for each in _tensors(args[1]))
        else:
            # A single number of the host may take part in arithmetic, and PyTorch's LSTM takes its lengths there.
            hosts = [each for each in given if each.dim() and not _on_gpu(each)]
            wrong = any(each.is_floating_point() for each in hosts) if func.__name__ == "lstm" else bool(hosts)
        if wrong:
            raise RuntimeError(f"{resolve_name(func) or func.__name__} got tensors of both cuda:0 and cpu")


def _on_the_cpu(function, key):
    """For one whose first argument, or `key`, is the type of a device."""

    def instead(*args, **kwargs):
        args = ["cpu" if isinstance(each, str) and each == "cuda" else each for each in args]
        return function(*args, **kwargs | ({key: "cpu"} if key in kwargs else {}))

    return instead


@contextmanager
def emulated_gpu(card="A100"):
    capability, memory = CARDS[card]
    properties = SimpleNamespace(name=card, total_memory=memory, major=capability[0], minor=capability[1])
    answers = {
        "torch.accelerator.current_accelerator": torch.device("cuda"),
        "torch.accelerator.device_count": 1,
        "torch.accelerator.current_stream": SimpleNamespace(is_capturing=lambda: False),
        "torch.cuda.get_device_properties": properties,
        "torch.cuda.get_device_capability": capability,
        "torch.cuda.current_device": 0,
        "torch.backends.cudnn.is_acceptable": False,
        "transformers.modeling_utils.caching_allocator_warmup": None,
    }
    replacements = {name: lambda *_, answer=answer, **__: answer for name, answer in answers.items()}
    replacements |= {
        "torch.cuda.is_bf16_supported": lambda including_emulation=True: including_emulation or capability >= (8, 0),
        "torch.Generator": _PlacedGenerator,
        "torch.compile": lambda function, **_: function,
        "torch.autocast.__init__": _on_the_cpu(torch.autocast.__init__, "device_type"),
        "torch.is_autocast_enabled": _on_the_cpu(torch.is_autocast_enabled, "device_type"),
        "torch.amp.GradScaler.__init__": _on_the_cpu(torch.amp.GradScaler.__init__, "device"),
        "torch.utils.checkpoint._infer_device_type": lambda *_: "cpu",
    }
    with ExitStack() as stack:
        for name, replacement in replacements.items():
            stack.enter_context(patch(name, replacement))
        stack.enter_context(patch.dict("os.environ", HF_DEACTIVATE_ASYNC_LOAD="1"))  # other threads have no such mode
        stack.enter_context(_Rules())
        yield
