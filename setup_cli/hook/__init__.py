"""Answers one event of an agent: queues it, recalls, and replies. What it imports has to be light."""
