"""Puts what a host wants into the user's files, and takes it out again."""
