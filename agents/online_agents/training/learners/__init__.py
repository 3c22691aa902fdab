"""The methods that train a learner."""
