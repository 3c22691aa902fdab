"""What every game shares: the rules' interface, the two roles, the order of a round, grades, budgets and errors."""
