"""Which of a repository's files a memory is about."""
