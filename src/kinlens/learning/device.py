"""Where training runs, and at what precision."""

from functools import cache

import torch


def best_device() -> torch.device:
    """CUDA or MPS where present, else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    offered = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(offered.get("avx512_bf16") or offered.get("amx_bf16"))


def fast_products(device: torch.device) -> torch.autocast:
    """Products in bfloat16 where the hardware has it. Weights and updates stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def product_type(like: torch.Tensor) -> torch.dtype:
    """The type that `fast_products` would multiply this in."""
    narrow = like.dtype == torch.float32 and has_bfloat16(like.device)
    return torch.bfloat16 if narrow else like.dtype
