"""The values of finished tasks, kept on disk so that an interrupted run can resume."""

import hashlib
import json
import pickle
import shutil
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


@cache
def installation_checksum() -> str:
    """Tells apart any two installations that could compute different values."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in (".py", ".parquet", ".tsv"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


class Checkpoints:
    """`run` holds everything that the values depend on; those of any other run are deleted, never reused."""

    def __init__(self, folder: Path, run: object) -> None:
        self._folder = folder / _digest(json.dumps([installation_checksum(), run], sort_keys=True))
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in set(folder.iterdir()) - {self._folder}:
            shutil.rmtree(other)

    def load(self, step: str, keys: list[Any]) -> dict[int, Any]:
        """The values that were saved whole, by the position of their key."""
        values = {}
        for position, key in enumerate(keys):
            path = self._path(step, key)
            if path.exists():
                saved = path.read_bytes()
                if saved[:32] == hashlib.sha256(saved[32:]).digest():
                    values[position] = pickle.loads(saved[32:])
        return values

    def save(self, step: str, key: object, value: object) -> None:
        pickled = pickle.dumps(value, protocol=5)
        self._path(step, key).write_bytes(hashlib.sha256(pickled).digest() + pickled)

    def _path(self, step: str, key: object) -> Path:
        return self._folder / _digest(repr((step, key)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
