"""A project's vault of reasoning artifacts, in Memento OS's format: `vault/` reads and writes its files."""
