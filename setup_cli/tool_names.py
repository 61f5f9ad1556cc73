"""The names of memstore's MCP tools, for the code that approves or recognises them without serving them."""

SERVER = "memstore"
READ_ONLY = ("search_memory", "get_episode")
PRE_APPROVED = (*READ_ONLY, "remember_memory", "start_session", "get_advice", "end_session")
FORGET = "forget_memory"
PUBLISH = "publish_memory"
