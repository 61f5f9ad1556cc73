"""The commands that join a server, choose its projects, and leave it."""
