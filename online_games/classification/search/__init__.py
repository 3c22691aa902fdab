"""The searches that are particular to classification."""
