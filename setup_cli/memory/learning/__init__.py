"""From sessions and their outcomes to advice."""
