"""Writes a fuzz target's first inputs and its dictionary: seeds.py TARGET FOLDER DICTIONARY."""

import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def npy_seeds() -> Iterator[bytes]:
    codes = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
    shapes = {"()": 1, "(3,)": 3, "(2L, 2L)": 4, "(0, 144115188075855872)": 0, f"({'1, ' * 32})": 1}
    for i, (code, (shape, count)) in enumerate(itertools.product(codes, shapes.items())):
        major = i % 3 + 1
        text = f"{{'descr': '{'<>|='[i % 4]}{code}', 'fortran_order': {i % 2 == 0}, 'shape': {shape}, }}\n"
        length = len(text).to_bytes(2 if major == 1 else 4, "little")
        yield b"\x93NUMPY" + bytes([major, 0]) + length + text.encode() + bytes(range(count * int(code[1:])))


def config_seeds() -> Iterator[bytes]:
    least = {"target": "avx2", "operator": "scan", "type": "int32", "length": 8, "policy": {}}
    policy = {
        "radices": [8, 8],
        "passes": [64],
        "items_per_thread": 8,
        "problems_per_block": 2,
        "method": "qr",
    }
    policy |= {"shared_layout": "padded", "exchange": "shuffle", "weights": "factored", "lanes": "batch"}
    most = {"target": "sm_90", "device": "H100", "operator": "fft", "type": "complex64", "length": 64}
    most |= {"strided": False, "origin": "modelled", "note": 'bplg tune: "\U0001f98b"', "policy": policy}
    for entries in [[], [least], [least | {"strided": True}], [most, least]]:
        plain = json.dumps({"$schema": "s", "version": 1, "entries": entries}, ensure_ascii=False)
        commented = "// mine\r\n" + plain.replace("}", "/* } */}").replace("]", "// ]\n]")
        for text in plain, commented:
            yield text.encode()
            for encoding in "utf-8", "utf-16-le", "utf-16-be":
                yield ("\ufeff" + text).encode(encoding)


def main(target: str, folder: str, dictionary: str) -> None:
    words = {b"/*", b"*/", b"//", b"\\u0000", b"\\ud800", b"1e999", b"9223372036854775807"}
    for i, seed in enumerate({"npy": npy_seeds, "config": config_seeds}[target]()):
        Path(folder, f"seed-{i}").write_bytes(seed)
        words.update(re.findall(rb"\w{2,20}", seed))
    Path(dictionary).write_text(
        "".join('"\\x' + word.hex(" ").replace(" ", "\\x") + '"\n' for word in sorted(words))
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
