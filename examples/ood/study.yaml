title: Telling unseen digit classes from known ones
question: >
  Trained on the digits 0 to 5, can a detector flag images of 6 to 9 better than the distance to
  the nearest training images does?
metric: {name: auroc, goal: max, bounds: [0, 1]}
rules:
  - An image's score depends on that image and the training set alone.
knobs:
  neighbours: {low: 1, high: 30, type: int, log: true}
  components: {low: 4, high: 60, type: int}
  whitening: {low: 0.0, high: 1.0}
  normalise: {choices: [false, true]}
limits: {seconds: 30, memory_mb: 1024}
