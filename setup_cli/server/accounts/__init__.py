"""One person, one account: taking over an unverified one, and merging two."""
