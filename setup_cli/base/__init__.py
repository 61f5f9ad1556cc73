"""What every layer uses: paths, files, locks, dates, settings, projects, contexts and redaction."""
