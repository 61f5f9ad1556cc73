"""The commands that read and change memory."""
