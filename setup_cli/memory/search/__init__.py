"""Finds and ranks the memories that match a query."""
