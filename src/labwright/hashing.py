"""Content hashes, and seeds derived from them."""

import hashlib
import json
from pathlib import Path


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_values(*values: object) -> str:
    """The hash of JSON values, whatever the order of their keys."""
    return hash_bytes(json.dumps(values, sort_keys=True).encode())


def derive_seed(*values: object) -> int:
    """An int below 2**32 from which the values cannot be recovered."""
    return int(hash_values(*values)[:8], 16)
