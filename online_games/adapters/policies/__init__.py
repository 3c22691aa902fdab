"""Policies, which map observations to actions, as players."""
