"""Shell commands: from text to the programs that it starts, and to what those read, search and edit."""
