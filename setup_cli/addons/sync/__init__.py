"""Keeps one person's embedded stores alike, through a folder or a git remote. docs/using/sync.md has the format."""
