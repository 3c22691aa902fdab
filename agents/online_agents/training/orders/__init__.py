"""The methods that train an adversary to order labelled data."""
