"""What a configured language model adds. Nothing waits on it, and nothing that it says is taken on trust."""
