"""Edits JSON, TOML and YAML by splicing, so that every other byte of the file stays."""
