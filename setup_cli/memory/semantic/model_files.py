"""Finds a model's files, in the user's folder or in ours, and downloads them from the Hugging Face Hub."""

import glob
import hashlib
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import condensed

_TOKENIZER = "tokenizer.json"
# The smallest first.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDED = f"{_TOKENIZER}, and model.onnx or model_quantized.onnx at the top or in onnx/"
_KEY_LENGTH = 16


class ModelFiles(NamedTuple):
    tokenizer: str
    graph: str

    def fingerprint(self) -> str:
        """Tell models apart by their bytes: a folder can get another model, and vectors of two do not compare."""
        checksum = 0
        for path in self:
            with open(path, "rb") as file:
                while block := file.read(2**20):
                    checksum = zlib.crc32(block, checksum)
        return f"{checksum:08x}"


def is_folder(name: str) -> bool:
    return os.path.isabs(name)


def downloads(folders: Folders) -> str:
    return folders.embedders


def find(folders: Folders, name: str) -> ModelFiles:
    """Never downloads."""
    if found := _inside(folders.move.path(name) if is_folder(name) else _folder_of(folders, name)):
        return found
    if is_folder(name):
        raise MemstoreError(f"There is no model in {name}. Name a folder with {_NEEDED}.")
    raise MemstoreError(f"The model {name} is not on this machine. Run `memstore config set semantic {name}`.")


@contextmanager
def downloading(folders: Folders, name: str) -> Iterator[ModelFiles]:
    """Yield the fetched files. They take their place only if the block succeeds."""
    folder = _folder_of(folders, name)
    unfinished = f"{folder}.{os.getpid()}"
    files.make_private_folder(unfinished)
    try:
        if not (_fetch(name, _TOKENIZER, unfinished) and any(_fetch(name, each, unfinished) for each in _GRAPHS)):
            raise MemstoreError(f"{name} is not an ONNX model. Name one with {_NEEDED}.")
        found = _inside(unfinished)
        assert found
        yield found
        _remove(folder)
        files.replace(unfinished, folder)
    finally:
        _remove(unfinished)


def remove_downloads(folders: Folders, *, but: str | None) -> None:
    for folder in glob.glob(os.path.join(glob.escape(downloads(folders)), "[0-9a-f]" * _KEY_LENGTH + "*")):
        if not (but and folder == _folder_of(folders, but)):
            _remove(folder)


def _fetch(name: str, file: str, folder: str) -> bool:
    """False if the model has no such file."""
    # The library reads these on import. Its Xet client would keep a cache and logs that uninstalling does not reach.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1", HF_HUB_VERBOSITY="error")
    from huggingface_hub import errors, hf_hub_download

    try:
        hf_hub_download(name, file, local_dir=folder, cache_dir=folder, token=False)
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise MemstoreError(
            f"The Hugging Face Hub has no public model {name}. Check the name; a folder's starts with ./ or is a "
            "full path."
        ) from error
    except Exception as error:  # Its HTTP client's errors come through as they are.
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code == 404:
            return False
        cause = condensed(str(error.__cause__ or error), 200).rstrip(".")
        raise MemstoreError(
            f"{name} could not be downloaded ({cause}). Check the network, or name a folder that holds the model."
        ) from error
    return True


def _inside(folder: str) -> ModelFiles | None:
    tokenizer = os.path.join(folder, _TOKENIZER)
    graph = next(filter(os.path.isfile, (os.path.join(folder, each) for each in _GRAPHS)), None)
    return ModelFiles(tokenizer, graph) if graph and os.path.isfile(tokenizer) else None


def _folder_of(folders: Folders, name: str) -> str:
    return os.path.join(downloads(folders), hashlib.sha256(os.fsencode(name)).hexdigest()[:_KEY_LENGTH])


def _remove(folder: str) -> None:
    if os.path.isdir(folder):
        files.when_free(shutil.rmtree, folder)
