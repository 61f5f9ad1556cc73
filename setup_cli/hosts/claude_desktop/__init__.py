"""Claude Desktop's chat."""
