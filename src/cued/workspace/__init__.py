"""The ground under everything else: paths, git, config, redaction and the Event record."""
