"""Signing in to a team's server, and staying signed in."""
