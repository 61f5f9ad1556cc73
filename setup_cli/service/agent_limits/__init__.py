"""Keeps an agent to its conversation's project, unless the user asked for more."""
