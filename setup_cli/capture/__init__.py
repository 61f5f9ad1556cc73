"""From a host's event to a stored note: the hook, the queue and the worker."""
