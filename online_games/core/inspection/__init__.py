"""What can be learned about users' code by looking at it and watching it run."""
