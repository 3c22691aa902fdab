"""What the rules remember of the labels so far, and the votes that follow from it."""
