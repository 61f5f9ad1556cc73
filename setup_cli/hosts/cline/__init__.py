"""Cline: its CLI and its VS Code extension."""
