"""The NVRTC that pip installs is found with no variable set."""

import ctypes
import re
from pathlib import Path

from support import run_alone

PLANNING = """
    import serrate
    print(serrate.program.plan(serrate.program.zip(serrate.array([[1.0]])).sum()).is_fused)
"""


def test_a_wheels_folder_is_searched(tmp_path):
    ctypes.CDLL("libcuda.so.1")
    driver = Path(re.search(r"/\S*libcuda\.so\S*", Path("/proc/self/maps").read_text())[0])
    # The loader then finds the driver alone.
    (tmp_path / "libcuda.so.1").symlink_to(driver)
    wheel = tmp_path / "nvidia/cuda_nvrtc/lib"
    wheel.mkdir(parents=True)
    (wheel / "libnvrtc.so.12").symlink_to(driver.with_name("libnvrtc.so"))
    source = f"\n    import sys\n    sys.path.append({str(tmp_path)!r}){PLANNING}"
    printed = run_alone(source, LD_LIBRARY_PATH=str(tmp_path))
    assert printed == "True"
