"""Dataclasses in safetensors files. Nothing in a file is ever executed.

A *tree* is a nested dictionary of arrays and plain values. Its arrays are the file's tensors, named
by their paths. The metadata entry "wsd" is a JSON manifest with the format version, a checksum, and
the rest of the tree.
"""

import json
import mmap
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

FORMAT = 3

Tree = dict[str, Any]
Tensors = dict[str, NDArray[Any]]

# Two kinds of value are stored in another shape, which a suffix of the tensor's name marks.
_LINES = ":lines"  # a long list of words, as text, which loads faster than JSON
_DELTAS = ":steps"  # the int32 offsets of many short rows, as their sizes, which take a byte each
_MIN_LINE_COUNT = 100


def serialize_dataclass(record: Any) -> Tree:
    """Return a dataclass's fields by name, with nested dataclasses serialised too."""
    return {field.name: _serialize_value(getattr(record, field.name)) for field in fields(record)}


def deserialize_dataclass[Record](cls: type[Record], tree: Tree) -> Record:
    """Undo `serialize_dataclass`. The annotations say which fields are dataclasses themselves."""
    types = {field.name: field.type for field in fields(cls)}  # type: ignore[arg-type]
    return cls(**{name: _deserialize_value(types[name], tree[name]) for name in types})


def _serialize_value(value: Any) -> Any:
    if isinstance(value, list) and value and is_dataclass(value[0]):
        return list(map(serialize_dataclass, value))
    return serialize_dataclass(value) if is_dataclass(value) else value


def _deserialize_value(annotation: Any, value: Any) -> Any:
    """Read a value whose annotation may be `Record`, `Record | None` or `list[Record]`."""
    cls: Any = next(filter(is_dataclass, [annotation, *get_args(annotation)]), None)
    if cls is None or value is None:
        return value
    if get_origin(annotation) is list:
        return [deserialize_dataclass(cls, item) for item in value]
    return deserialize_dataclass(cls, value)


def encode_tree(tree: Tree) -> bytes:
    """Return the content of a file. The same tree always gives the same bytes."""
    from safetensors.numpy import save

    plain, tensors = split_tensors(tree)
    manifest = {"format": FORMAT, "checksum": compute_checksum(plain, tensors), "parts": plain}
    return save(tensors, metadata={"wsd": json.dumps(manifest, separators=(",", ":"))})


def read_file(path: str) -> tuple[Tree, Tensors]:
    """Return a file's manifest and copies of its tensors, which outlast any change to the file."""
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        return json.loads(file.metadata()["wsd"]), tensors


def verify_tree(manifest: Tree, tensors: Tensors) -> Tree:
    """Return the tree of a file that has been read, or raise `ValueError` if it is damaged."""
    if compute_checksum(manifest["parts"], tensors) != manifest["checksum"]:
        raise ValueError("wrong checksum")
    return merge_tensors(manifest["parts"], tensors)


def map_file(path: Path) -> Tree:
    """Return the tree in one of the package's own files, memory-mapped and unverified."""
    with open(path, "rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    data_start = 8 + int.from_bytes(data[:8], "little")
    header, tensors = json.loads(bytes(data[8:data_start])), {}
    manifest = json.loads(header.pop("__metadata__")["wsd"])
    for name, entry in header.items():
        (start, end), code = entry["data_offsets"], entry["dtype"]
        dtype = "?" if code == "BOOL" else f"<{code[0].lower()}{int(code[1:]) // 8}"
        buffer = data[data_start + start : data_start + end]
        tensors[name] = np.frombuffer(buffer, dtype).reshape(entry["shape"])
    return merge_tensors(manifest["parts"], tensors)


def split_tensors(tree: Tree, prefix: str = "") -> tuple[Tree, Tensors]:
    """Return the plain values, and the tensors under names such as "classifier/counts/keys"."""
    plain: Tree = {}
    tensors: Tensors = {}
    for name, value in tree.items():
        if isinstance(value, np.ndarray):
            tensors |= _encode_array(prefix + name, value)
        elif isinstance(value, dict) and "/" not in name:
            plain[name], nested = split_tensors(value, f"{prefix}{name}/")
            tensors |= nested
        elif _is_word_list(value):
            text = "\n".join(value).encode("utf-8", "surrogatepass")
            tensors[prefix + name + _LINES] = np.frombuffer(text, np.uint8)
        else:
            plain[name] = value
    return plain, tensors


def merge_tensors(plain: Tree, tensors: Tensors) -> Tree:
    """Undo `split_tensors`, in place."""
    for path, tensor in tensors.items():
        *parents, name = path.split("/")
        node = plain
        for parent in parents:
            node = node[parent]
        if name.endswith(_LINES):
            node[name.removesuffix(_LINES)] = decode_lines(tensor)
        elif name.endswith(_DELTAS):
            node[name.removesuffix(_DELTAS)] = tensor.cumsum(dtype=np.int32)
        else:
            node[name] = tensor
    return plain


def decode_lines(tensor: NDArray[Any]) -> list[str]:
    """Return the words that a tensor holds as lines of text."""
    return str(tensor.data, "utf-8", "surrogatepass").split("\n")


def compute_checksum(plain: Tree, tensors: Tensors) -> int:
    """Return a CRC-32 of the plain values and of each tensor's name, dtype, shape and bytes."""
    checksum = zlib.crc32(json.dumps(plain).encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.reshape(-1).view(np.uint8).data, checksum)
    return checksum


def _encode_array(name: str, array: NDArray[Any]) -> Tensors:
    if array.dtype == np.int32 and array.ndim == 1:
        deltas = np.diff(array, prepend=0)
        if np.array_equal(deltas, deltas.astype(np.uint8)):
            return {name + _DELTAS: deltas.astype(np.uint8)}
    return {name: np.ascontiguousarray(array)}


def _is_word_list(value: object) -> bool:
    is_long = isinstance(value, list) and len(value) > _MIN_LINE_COUNT and type(value[0]) is str
    return is_long and "\n" not in "".join(value)  # type: ignore[arg-type]
