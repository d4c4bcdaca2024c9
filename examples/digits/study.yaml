title: Learning without weight transport
question: >
  Can a network whose backward pass never reads its forward weights classify handwritten digits
  (8 by 8 pixels, row by row) better than plain feedback alignment does?
metric: {name: accuracy, goal: max, bounds: [0, 1]}
# worst_class is the accuracy on the hardest digit.
guards: [{name: worst_class, goal: max, tolerance: 0.02}]
rules:
  - The backward pass never reads the forward weights.
  - Weights are learned by small steps, in at most 15 epochs that each show every training image once, altered or not.
knobs:
  rate: {low: 0.01, high: 1.0, log: true}
  hidden: {low: 16, high: 256, type: int, log: true}
  activation: {choices: [tanh, relu]}
  feedback: {choices: [fixed, learned]}
  noise: {low: 0.0, high: 0.4}
limits: {seconds: 30, memory_mb: 1024}
