"""What the seats of classification can observe."""
