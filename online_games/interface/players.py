"""Users' players, specs and policies."""

from online_games.adapters.conservative import Conservative
from online_games.adapters.policies.guarded import GuardedLearner
from online_games.adapters.policies.players import PolicyLearner, frozen, policy_player
from online_games.adapters.policies.sb3 import normalisers
from online_games.adapters.replay import is_transcript_file, split_replay_options
from online_games.adapters.specs import does_not_fit, imported_player, imports_code
from online_games.terminal.person import play_at_terminal
