"""The use cases. Commands and MCP tools read and change memory through these."""
