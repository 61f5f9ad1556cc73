"""Makes turns of queued events and transcripts, and writes them to each project's back end."""
