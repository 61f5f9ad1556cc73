"""The names of memstore's MCP tools, for the code that approves or recognises them without serving them."""

SERVER = "memstore"
TASKS = ("list_tasks", "update_task")
# Offered only where there is something to brief, or a task.
OCCASIONAL = ("get_brief", "list_briefs", *TASKS)
READ_ONLY = ("search_memory", "get_episode", "get_brief", "list_briefs", "list_tasks")
REMEMBER = "remember_memory"
PRE_APPROVED = (*READ_ONLY, REMEMBER, "start_session", "get_advice", "end_session", "update_task")
FORGET = "forget_memory"
PUBLISH = "publish_memory"
