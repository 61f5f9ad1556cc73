"""Back-fill: conversations that the hosts kept before memstore was there to capture them."""
