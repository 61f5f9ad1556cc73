"""Continue. Its own name is a Python keyword."""
