"""`python -m online_agents` runs the `online-games` command."""

from online_agents.cli import main

if __name__ == "__main__":
    main()
