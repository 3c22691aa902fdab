"""One adversary for any model and any labelled data."""
