"""The brief with which a session, a new context window or a subagent takes the work up."""
