"""Who someone is: accounts, browser sessions and the OAuth server. What they may do is decided in `server.access`."""
