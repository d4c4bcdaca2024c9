title: Packing 26 circles in a unit square
question: >
  Can a better start or restart schedule pack 26 circles in a unit square with a larger sum of radii
  than constrained optimisation from random starts? The best known sum is 2.635983.
metric: {name: sum_of_radii, goal: max}
rules:
  - No two circles overlap and none leaves the square, with no tolerance.
  - The packing is computed, not pasted in, with three runs of the optimiser.
knobs:
  start: {choices: [random, grid, staggered]}
  jitter: {low: 0.001, high: 0.2, log: true}
  restart: {choices: [afresh, from_best]}
limits: {seconds: 60, memory_mb: 1024}
