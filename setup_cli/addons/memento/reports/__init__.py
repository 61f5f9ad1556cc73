"""Reports on a vault. They change nothing."""
