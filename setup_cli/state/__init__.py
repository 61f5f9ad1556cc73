"""The files through which hooks and the worker tell each other things."""
