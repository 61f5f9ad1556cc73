"""Erases memories and what was drawn from them, and keeps them from coming back."""
