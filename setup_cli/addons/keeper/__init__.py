"""memory-keeper's folder and the embedded store: the import from one, and the Markdown copy of the other."""
