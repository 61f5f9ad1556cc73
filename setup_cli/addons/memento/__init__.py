"""What hooks and the worker do with a project's vault of reasoning artifacts."""
