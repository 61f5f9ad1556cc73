"""Search by meaning, with the `semantic` extra. Only `embedder` and `model_files` need its libraries."""
