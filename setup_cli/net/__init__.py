"""HTTP to a server: which addresses are allowed, the transport, and the ways in which it fails."""
