"""What hooks and the worker do for a project that uses ReMe."""
