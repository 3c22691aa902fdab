"""Adapters, which make players of users' models, policies, functions, tables and language models."""
