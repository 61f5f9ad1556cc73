"""Package data only: what memstore writes into each host."""
