"""What the agent did: the event log and shell parsing."""
