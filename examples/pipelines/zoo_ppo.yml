# PPO's hyperparameters for rl-zoo3, which takes ids without the `online_games:` prefix.
OnlineGames/ClassificationLearner-v0:
  env_kwargs:
    hypotheses: "thresholds:7"
  policy: MlpPolicy
  n_envs: 16
  n_timesteps: 30000
  n_steps: 48
  batch_size: 256
  learning_rate: 0.003
  gamma: 1.0
