"""Whose environment a command has. A repository can set an agent's, and so that of the agent's shell."""

# The command line sets it before anything reads a variable. Hooks, the bridge and the worker never believe theirs.
is_an_agents = False
