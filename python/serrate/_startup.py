"""What the native module must be told when it is imported. None of it calls CUDA."""

import os
import sys
from pathlib import Path

from serrate import _native


def prepare() -> None:
    # NVIDIA's wheels put their libraries where the system's loader does not look.
    for folder in sys.path:
        for library in sorted(Path(folder, "nvidia").glob("*/lib/libnvrtc.so.*")):
            _native.offer_nvrtc(library)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_native.note_fork)
