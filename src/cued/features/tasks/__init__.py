"""Tasks: what someone said the work is, and how that is stored and shared."""
