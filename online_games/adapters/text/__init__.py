"""Language models as learners: the prompts, the reading of replies, and the answers that are kept."""
