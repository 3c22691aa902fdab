"""`audit` and `mistake_bound`: how a learner differs from SOA, and what it can be made to lose at any horizon."""
