title: Smoothing a noisy curve
question: Can a better-tuned kernel smoother recover a curve more closely than the baseline?

# `name` is a key of what evaluate.py returns. `goal` is max or min.
metric: {name: squared_error, goal: min}

# What the tuner may change. The baseline's values are in program/params.json.
knobs:
  bandwidth: {low: 0.005, high: 0.5, log: true}
  kernel: {choices: [gaussian, laplace]}

# For one trial.
limits: {seconds: 30, memory_mb: 1024}
