"""Turns text into vectors with an ONNX model, and compares them."""

import importlib.util
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from setup_cli.base.errors import MemstoreError
from setup_cli.base.text import condensed, storable
from setup_cli.memory.semantic.model_files import ModelFiles

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4_000
# A vector has length 1, and each of its numbers is kept as one signed byte.
_SCALE = 127
_COMPARED_AT_ONCE = 4_096


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, _LIBRARIES)):
        raise MemstoreError(
            "Search by meaning needs the `semantic` extra, which is not installed. "
            "Run `memstore upgrade --extra semantic`."
        )


class Embedder:
    def __init__(self, model: ModelFiles) -> None:
        """Load the model, and try it."""
        require_extra()
        # Unless it finds this on import, ONNX Runtime reports to its maker and saves an id for the machine.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        with _explained():
            import onnxruntime  # type: ignore[import-untyped]
            import tokenizers

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # The other cores are the user's.
            options.log_severity_level = 4
            self._session = onnxruntime.InferenceSession(model.graph, options, providers=["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(model.tokenizer).compile()
            self._truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
            self.fingerprint = model.fingerprint()
        self.size = len(self.vector("A trial"))

    def vector(self, text: str) -> bytes:
        """One text at a time: in a batch, a quantised model lets the others change the result."""
        import numpy

        with _explained():
            tokens = self._tokenizer.encode(storable(text[:_MAX_CHARACTERS]), padding=None, truncation=self._truncation)
            known = {
                "input_ids": tokens.ids,
                "attention_mask": tokens.attention_mask,
                "token_type_ids": tokens.type_ids,
            }
            inputs = {each.name: numpy.array([known[each.name]], numpy.int64) for each in self._session.get_inputs()}
            [output] = self._session.run(None, inputs)[0]
            pooled = output.sum(axis=0) if output.ndim == 2 else output
            unit = pooled / (numpy.linalg.norm(pooled) or 1)
            return bytes(numpy.rint(unit * _SCALE).astype(numpy.int8).tobytes())

    def cosines(self, query: bytes, vectors: Sequence[bytes]) -> list[float]:
        import numpy

        wanted = numpy.frombuffer(query, numpy.int8).astype(numpy.float32) / _SCALE**2
        found: list[float] = []
        for start in range(0, len(vectors), _COMPARED_AT_ONCE):
            block = numpy.frombuffer(b"".join(vectors[start : start + _COMPARED_AT_ONCE]), numpy.int8)
            # Unlike `@`, this starts no threads.
            found += numpy.einsum("ij,j->i", block.reshape(-1, self.size).astype(numpy.float32), wanted).tolist()
        return found


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The libraries' errors have no other base in common.
        cause = condensed(str(error), 200).replace(". ", ", ").rstrip(".")
        raise MemstoreError(
            f"The embedding model does not work ({type(error).__name__}: {cause}). "
            "Run `memstore config set semantic` with its name again, with another's, or with `off`."
        ) from error
