"""The search that plays whole games against a twin of the learner, each labelled by one hypothesis, the target."""
