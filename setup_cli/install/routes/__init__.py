"""The ways into a host other than its own settings: plugins, a project's files and an admin's rollout."""
