"""The names of memstore's MCP tools, for the code that approves or recognises them without serving them."""

SERVER = "memstore"
# Offered only where there is something to brief.
BRIEFS = ("get_brief", "list_briefs")
READ_ONLY = ("search_memory", "get_episode", *BRIEFS)
PRE_APPROVED = (*READ_ONLY, "remember_memory", "start_session", "get_advice", "end_session")
FORGET = "forget_memory"
PUBLISH = "publish_memory"
