"""The server's memory routes and MCP tools, called directly."""

from setup_cli.memory import episodes


def ask(server, who, operation, org="acme", **body):
    return server.post(f"/api/orgs/{org}/memory/{operation}", who, json=body)


def say(server, who, text, *, project="app", org="acme", source="test", **fields):
    statement = episodes.statement(text, project, source=source, **fields)
    ask(server, who, "remember", org, episodes=[statement]).raise_for_status()
    return statement["id"]


def use_tool(server, who, name, /, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return server.post("/mcp", who, json=message, headers={"Accept": "application/json, text/event-stream"})
