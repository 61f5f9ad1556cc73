"""The MCP tools, and the stdio bridge that serves them."""
