# PPO's hyperparameters for rl-zoo3, which takes ids without the `online_games:` prefix.
# Give the game with --env-kwargs: rl-zoo3's evaluation env ignores an `env_kwargs` entry here.
OnlineGames/ClassificationLearner-v0:
  policy: MlpPolicy
  n_envs: 16
  n_timesteps: 30000
  n_steps: 48
  batch_size: 256
  learning_rate: 0.003
  gamma: 1.0
