"""The team server. Only `config` and `errors` can be imported without the `server` extra."""
