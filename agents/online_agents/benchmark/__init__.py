"""The fixed suites of tasks, and their runner."""
