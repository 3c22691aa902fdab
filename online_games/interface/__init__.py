"""All that `online_agents` may import from this package. These names are not public, and may change."""
