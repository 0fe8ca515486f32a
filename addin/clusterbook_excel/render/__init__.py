"""Cards as sheets with native charts."""
