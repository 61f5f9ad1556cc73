"""What a hook can tell the agent. Each function yields sections of records, and `Frame.fit` keeps what fits."""
