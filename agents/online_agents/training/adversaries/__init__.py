"""The methods that train an adversary."""
