"""The commands that put memstore into agents, check it there, and take it out again."""
