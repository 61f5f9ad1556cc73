"""The team server. Only `config`, `errors` and `listening` can be imported without the `server` extra."""
