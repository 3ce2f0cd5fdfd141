"""OpenCode. Its hooks are the calls that `plugin.js` forwards."""
