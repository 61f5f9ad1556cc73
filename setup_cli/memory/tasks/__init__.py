"""Tasks. They span projects, so they and their summaries are in the embedded store, whatever a project's context."""
