"""Users' mutable models as learners."""
