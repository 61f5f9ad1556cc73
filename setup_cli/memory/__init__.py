"""The Memory protocol and its back ends."""
