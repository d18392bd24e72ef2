"""Writes the inputs that a fuzzer starts from: seeds.py FORMAT FOLDER SERRATE."""

import io
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

TEXTS = {
    "txt": [
        "Rain in 2024\nx,y\n1.5,2,-3e2\n\nnan inf\t4\n",
        '1.234\n"0.5";2;\n18446744073709551615\n',
        "# note\r\n1,5;1.234,5\r\n9007199254740993\r\n",
    ],
    "mtx": [
        "%%MatrixMarket matrix " + rest
        for rest in [
            "coordinate real general\n% note\n3 4 3\n3 4 1e3\n1 2 0\n3 4 .5\n",
            "coordinate pattern symmetric\n2 2 2\n2 1\n1 1\n",
            "coordinate integer skew-symmetric\n3 3 2\n2 1 4\n3 2 5.0\n",
            "array unsigned-integer symmetric\n2 2\n1\n2\n18446744073709551615\n",
            "array double skew-symmetric\n2 2\n-inf\n",
        ]
    ],
    "jsonl": [
        "[]\n[1, -2.5e3, NaN, -Infinity]\nnull\n[null]\n",
        '{"a": [], "c": ["x"]}\n{"\\u0061": [9007199254740993], "": true}\n{}\n',
        '{"a": {"b": [1, null]}, "c": [2]}\n',
    ],
}


def npy(item: str, shape: tuple[int, ...], data: bytes, fortran: bool = False) -> bytes:
    header = repr({"descr": item, "fortran_order": fortran, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def npz(layout: bytes, **members: list[int]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("format.npy", npy("|S3", (), layout))
        for key, values in {"data": [5, 1, 2], "shape": [2, 2], **members}.items():
            archive.writestr(f"{key}.npy", npy("|i1", (len(values),), bytes(values)))
    return packed.getvalue()


def binary_files(serrate: str) -> Iterator[bytes]:
    yield npy(">i2", (2, 2), bytes(8), fortran=True)
    yield npy("<f8", (1,), bytes(8))
    yield npz(b"csr", indptr=[0, 2, 3], indices=[1, 0, 1])
    yield npz(b"csc", indptr=[0, 2, 3], indices=[1, 1, 0])
    yield npz(b"coo", row=[1, 0, 1], col=[1, 0, 1])
    with tempfile.TemporaryDirectory() as folder:
        for name in ["a.parquet", "a.arrow", "a.arrows"]:
            path = Path(folder, name)
            command = [serrate, "apply", "sort", "-", "--output", str(path)]
            subprocess.run(command, input=b"1 2\n\n3\n", check=True)
            yield path.read_bytes()


def main() -> None:
    kind, folder, serrate = sys.argv[1:]
    files = binary_files(serrate) if kind == "binary" else map(str.encode, TEXTS[kind])
    for number, contents in enumerate(files):
        # The first byte of an input picks the flags.
        Path(folder, f"seed-{number}").write_bytes(b"\0" + contents)


if __name__ == "__main__":
    main()
