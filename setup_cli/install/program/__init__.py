"""memstore's own program: how it was installed, upgrading it, and packing it for others to install."""
