"""Markdown memories that people already keep. These modules know the files, and nothing of memstore's store."""
