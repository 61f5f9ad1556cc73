"""The commands that run a server, manage an org, and package memstore for a company."""
