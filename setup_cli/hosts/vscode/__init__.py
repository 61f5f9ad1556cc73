"""Copilot in VS Code."""
