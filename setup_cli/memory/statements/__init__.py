"""Preferences, corrections and decisions: finding them in a prompt, and settling which of two holds."""
