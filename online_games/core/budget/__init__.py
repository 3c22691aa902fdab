"""What limits a search: counted work, and the clock."""
