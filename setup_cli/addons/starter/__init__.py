"""Starter memory: what a project's instruction files and the hosts' own memories say."""
