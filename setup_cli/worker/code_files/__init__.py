"""Keeps what hooks know of a repository's files: which memories name them, and which of those are stale."""
