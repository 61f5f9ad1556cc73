"""memory-keeper's folder of Markdown files: the import from one, and a copy of the store in its layout."""
