"""What a seat observes, and how its actions become moves."""
