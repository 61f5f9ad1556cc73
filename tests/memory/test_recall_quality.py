"""Floors under the held-out part of benchmarks/recall_coding.py."""

import importlib
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(("size", "offered", "found"), [(10, 0.7, 0.8), (10_000, 0.6, 0.7)])
def test_unrelated_prompts_get_nothing_and_related_ones_their_memory(monkeypatch, size, offered, found):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    shares = importlib.import_module("recall_coding").measure("held_out", size)
    assert shares["silent"] >= 0.85
    assert shares["offered"] >= offered
    assert shares["found"] >= found
