"""Keeps the libraries that plugcoref uses from contacting anyone on their own account."""

from __future__ import annotations

import os
import sys

_SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime's reports to Microsoft, and its device id
    "HF_HUB_DISABLE_TELEMETRY": "1",  # the usage reports of huggingface_hub and hf_xet
    "DISABLE_SAFETENSORS_CONVERSION": "1",  # transformers starts a remote job for a .bin model
    "USE_HUB_KERNELS": "NO",  # on CUDA, transformers downloads kernel code and runs it
}
_TRUE = ("1", "on", "yes", "true")


def switch_off() -> None:
    """Called as plugcoref is imported, so in every worker too. A user's own value stands."""
    os.environ.update({name: v for name, v in _SWITCHES.items() if not os.environ.get(name)})
    switch_off_in_imported()


def switch_off_in_imported() -> None:
    """These two read their variables only as they start, which may have been before us."""
    if _is_set("ORT_DISABLE_TELEMETRY") and (runtime := sys.modules.get("onnxruntime")):
        runtime.disable_telemetry_events()
    if _is_set("HF_HUB_DISABLE_TELEMETRY") and (
        hub := sys.modules.get("huggingface_hub.constants")
    ):
        vars(hub)["HF_HUB_DISABLE_TELEMETRY"] = True


def _is_set(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in _TRUE
