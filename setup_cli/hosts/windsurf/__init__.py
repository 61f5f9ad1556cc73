"""Windsurf, now also called Devin Desktop."""
