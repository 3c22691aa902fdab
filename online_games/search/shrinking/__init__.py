"""Makes a sequence shorter and plainer while it still shows the same thing."""
