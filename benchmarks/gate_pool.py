"""Ideas on six topics, for the gate's benchmark. A model wrote and labelled them all.

Each block is an idea, a light paraphrase, a heavy one, and a hard negative: much the same
words for a different or opposite mechanism. Ideas in different blocks are distinct.
"""
# ruff: noqa: E501

from typing import NamedTuple


class Family(NamedTuple):
    idea: str
    light: str
    heavy: str
    negative: str


TEXTS = {
    "local learning rules": """
Sign-concordant feedback. Give the feedback weights the signs of the forward weights, so that the error signal points closer to the true gradient.
Sign-concordant feedback weights. Set the signs of the feedback weights to those of the forward weights, so the error signal is closer to the true gradient.
Share polarity between the two paths. If each backward connection is positive or negative just as its forward partner is, updates approximate backpropagation better.
Magnitude-concordant feedback. Give the feedback weights the magnitudes of the forward weights, so that the error signal points closer to the true gradient.

Learning-rate warm-up. Increase the learning rate over the first epochs, so that the forward weights align with the feedback before large steps are taken.
Warm up the learning rate. Increase it during the first epochs, so the forward weights can align with the feedback before any large steps.
Start gently. Ramping the step size up from near zero early in training gives the network time to come into alignment with its random backward matrices.
Learning-rate decay. Decrease the learning rate over the first epochs, so that the forward weights align with the feedback before small steps are taken.

Layer-wise auxiliary classifiers. Attach a linear classifier to each hidden layer and train that layer on its own local loss.
Auxiliary classifiers per layer. Attach a linear classifier to every hidden layer, and train the layer with its own local loss.
Greedy local heads. Every hidden stage gets a small readout that predicts the label, and learns only from that readout's mistakes.
Layer-wise auxiliary decoders. Attach a linear decoder to each hidden layer and train that layer on its own reconstruction loss.

Lateral inhibition. Let only the most active units of each hidden layer fire, which makes the codes sparse and reduces interference between classes.
Lateral inhibition in hidden layers. Only the most active units in each hidden layer fire, making codes sparse and reducing interference among classes.
k-winners-take-all. Silence all but the top few neurons, so that digits are represented by small sets that barely overlap.
Lateral excitation. Let the most active units of each hidden layer excite their neighbours, which makes the codes smooth and reduces noise within classes.

Orthogonal feedback matrices. Initialise the feedback matrices as orthogonal, so that the error keeps its norm on the way back.
Orthogonal feedback. Initialise each feedback matrix to be orthogonal so the error keeps its norm on its way back.
Norm-preserving backward projections. Drawing the fixed random projections from a QR decomposition stops the teaching signal from shrinking or blowing up.
Orthogonal forward matrices. Initialise the forward matrices as orthogonal, so that the activity keeps its norm on the way up.

Input whitening. Decorrelate the pixels with ZCA before training, so that Hebbian updates are not dominated by the leading components.
Whiten the inputs. Decorrelate pixels with ZCA before training so that the leading components do not dominate the Hebbian updates.
Sphere the data. Transforming images to identity covariance keeps a few high-variance directions from swamping correlation-based learning.
Input compression. Project the pixels with PCA before training, so that Hebbian updates see only the leading components.

Node perturbation. Add noise to the hidden activations and correlate it with the change in loss to estimate the gradient.
Node perturbation estimates. Inject noise into the hidden activations, and correlate it with the change of the loss to estimate the gradient.
Learn by jiggling neurons. Randomly nudge each unit's output, see whether the error went up or down, and reinforce the nudges that helped.
Weight perturbation. Add noise to the hidden weights and correlate it with the change in loss to estimate the gradient.

Weight averaging. Predict with an exponential moving average of the weights, which smooths out the noise of the local updates.
Averaged weights. Make predictions with an exponential moving average of the weights, smoothing out the noise in the local updates.
Polyak smoothing. Keep a slowly trailing copy of the parameters and use that copy at test time, since single iterates are jittery.
Gradient averaging. Step with an exponential moving average of the updates, which smooths out the noise of the local errors.
""",
    "circle packing": """
Hexagonal start. Initialise the centres on a hexagonal lattice, since that is the densest packing away from the walls.
Hexagonal initialisation. Start the centres on a hexagonal lattice, because it is the densest packing away from the walls.
Begin from a honeycomb. Staggered rows are optimal in the open plane, so they should be a good first layout for the optimiser.
Square start. Initialise the centres on a square lattice, since that is the densest packing along the walls.

Radii by linear programming. With the centres fixed, solve a linear program for the radii that maximise their sum.
Linear program for the radii. Fix the centres and solve a linear program for the radii which maximise the sum.
Exact sizes for given positions. Once locations are frozen the non-overlap constraints are linear, so an LP solver gives the best possible size of every disc.
Centres by linear programming. With the radii fixed, solve a linear program for the centres that maximise their slack.

Relocate the smallest circle. Remove the smallest circle, insert it in the largest gap, and optimise again.
Move the smallest circle. Take out the smallest circle, insert it into the largest gap and optimise again.
Vacancy moves. The tiniest disc contributes least, so teleport it to the biggest empty hole and re-polish the layout.
Relocate the largest circle. Remove the largest circle, insert it in the smallest gap, and optimise again.

Simulated annealing. Accept worse layouts with a probability that falls over time, to escape local optima.
Use simulated annealing. Accept worse layouts with a probability that falls with time, in order to escape local optima.
Metropolis search with cooling. Occasionally taking downhill moves, ever more rarely, lets the packing get out of jammed states.
Greedy descent. Never accept worse layouts, with a step that falls over time, to settle in local optima.

Mirror symmetry. Force the layout to be symmetric about the diagonal, which halves the number of variables.
Impose mirror symmetry. Force the layout to be symmetric about the diagonal, halving the number of variables.
Optimise one half and reflect it. Treating one triangle of the square as the image of the other shrinks the search space by a factor of two.
Rotational symmetry. Force the layout to be symmetric about the centre, which quarters the number of variables.

Growing penalty. Treat overlaps as a soft penalty whose weight increases during the optimisation, so circles can pass through each other early on.
A growing overlap penalty. Treat overlap as a soft penalty whose weight increases as the optimisation goes, so that circles can pass through one another early on.
Squishy discs that harden. Allow intersections cheaply at first and make them ever more costly, which permits rearrangement before the layout freezes.
Shrinking penalty. Treat overlaps as a soft penalty whose weight decreases during the optimisation, so circles can pass through each other later on.

Large circles in the corners. Place four large circles in the corners first, and fill the interior with the rest.
Large corner circles. First place four large circles in the corners, then fill the interior with the rest.
Anchor the vertices of the square. Put a big disc snugly at each right angle, and let the remaining ones occupy the middle.
Small circles in the corners. Place four small circles in the corners first, and fill the interior with the rest.

Analytic Jacobians. Give SLSQP exact gradients of the constraints, so that more restarts fit in the time limit.
Exact Jacobians. Supply SLSQP with analytic gradients of the constraints so more restarts fit within the time limit.
Drop finite differences. Closed-form derivatives make each solver call much cheaper, and the saved seconds buy additional starting points.
Pruned constraints. Give SLSQP only the constraints of neighbours, so that more restarts fit in the time limit.
""",
    "out-of-distribution detection": """
Energy score. Score an input by the log-sum-exp of its logits, which keeps the magnitude that the softmax discards.
Use the energy score. Score each input by the log-sum-exp of the logits, keeping the magnitude which the softmax discards.
Free energy as the detector. The unnormalised partition function of the classifier's outputs retains scale information that probabilities lose.
Maximum logit score. Score an input by the largest of its logits, which keeps the magnitude that the softmax discards.

Mahalanobis distance. Fit a Gaussian with a shared covariance to each class's features, and score by the distance to the nearest class.
Mahalanobis score. Fit one Gaussian per class to the features, with a shared covariance, and score by distance to the nearest class.
Class-conditional normal model. Outliers should lie far from every class mean once the embedding is whitened by the pooled covariance.
Mahalanobis distance. Fit a Gaussian with a separate covariance to each class's features, and score by the distance to the nearest class.

Clip high activations. Truncate the penultimate activations above a percentile, since outliers cause unusually high ones.
Clipping high activations. Truncate penultimate activations above a percentile, because outliers cause unusually high ones.
Rectify the last hidden layer. Unfamiliar inputs make a few units spike, so capping every unit at a ceiling removes their overconfidence.
Clip low activations. Truncate the penultimate activations below a percentile, since outliers cause unusually low ones.

Nearest neighbours. Score an input by the distance to its tenth nearest training feature, after normalising the features.
Nearest-neighbour distance. After normalising features, score an input by its distance to the tenth nearest training feature.
Non-parametric kNN detector. On the unit sphere, points far from their closest stored embeddings are flagged, with no distributional assumption.
Nearest neighbours. Score an input by the distance to its tenth nearest training feature, without normalising the features.

Ensemble disagreement. Train several classifiers from different seeds, and score an input by how much their predictions differ.
Disagreement of an ensemble. Train several classifiers with different seeds and score inputs by how much the predictions differ.
Committee variance. Independently initialised networks agree on familiar data and diverge elsewhere, so their spread signals novelty.
Augmentation disagreement. Run one classifier on different crops, and score an input by how much its predictions differ.

Synthetic outliers. Mix pairs of training images from different classes, and train the model to be uncertain on the mixtures.
Synthesised outliers. Mix pairs of training images of different classes and train the model to be uncertain about the mixtures.
Outlier exposure through mixup. Blends of two unlike examples stand in for unknown data, and get a uniform target distribution.
Synthetic inliers. Mix pairs of training images from the same class, and train the model to be confident on the mixtures.

Residual of the principal subspace. Score an input by the norm of its features outside the top principal components.
Principal-subspace residual. Score inputs by the norm of their features outside of the top principal components.
PCA reconstruction error. Whatever part of the embedding the leading eigenvectors cannot explain measures how anomalous the sample is.
Projection on the principal subspace. Score an input by the norm of its features inside the top principal components.

Gradient norm. Score an input by the norm of the last layer's gradient towards a uniform prediction.
Gradient-norm score. Score each input by the norm of the gradient of the last layer towards a uniform prediction.
How hard would it be to unlearn? Backpropagate the KL divergence from a flat distribution, and use the size of the final weights' derivative.
Gradient norm. Score an input by the norm of the first layer's gradient towards its own prediction.
""",
    "forecasting demand": """
Fourier seasonality. Add sine and cosine terms of the weekly period as features, so that the model captures smooth cycles.
Fourier terms for seasonality. Add sines and cosines of the weekly period as features so the model captures smooth cycles.
Harmonic regressors. Encode the position in the seven-day cycle with a few trigonometric waves, giving a compact description of recurring patterns.
Fourier seasonality. Add sine and cosine terms of the yearly period as features, so that the model captures smooth cycles.

Log transform. Fit the model to the logarithm of demand, which makes multiplicative effects additive and steadies the variance.
Log-transformed target. Fit the model on the logarithm of demand, making multiplicative effects additive and steadying the variance.
Work on a relative scale. Noise grows with the level of sales, so predict log1p of the series and exponentiate afterwards.
Difference transform. Fit the model to the daily change of demand, which removes the trend and steadies the mean.

Weight recent data more. Give training examples exponentially larger weights the newer they are, so the model follows drift.
More weight on recent data. Give exponentially larger weights to newer training examples, so that the model follows drift.
Forget the distant past. Discounting old observations geometrically lets the fit track a process that changes over time.
Weight recent data less. Give training examples exponentially smaller weights the newer they are, so the model ignores drift.

Direct multi-step forecasts. Train a separate model for each horizon, so that errors do not accumulate.
Direct multi-step forecasting. Train one separate model per horizon so errors do not accumulate.
One regressor for every lead time. Predicting each future day straight from observed history avoids compounding mistakes by feeding outputs back in.
Recursive multi-step forecasts. Train a single model for every horizon, so that parameters do not accumulate.

Bottom-up reconciliation. Forecast each shop and sum the forecasts to get the region's, so that the levels agree.
Reconcile bottom-up. Forecast every shop, and sum these forecasts to get the region's so the levels agree.
Aggregate from the leaves. Coherent totals for the hierarchy come from adding together store-level predictions.
Top-down reconciliation. Forecast each region and split the forecast to get the shops', so that the levels agree.

Huber loss. Train with a Huber loss, so that promotional spikes pull the fit less.
Train with the Huber loss. Use a Huber loss so promotional spikes pull less on the fit.
Robust regression. An objective that is quadratic near zero and linear in the tails limits the influence of one-off sales peaks.
Quartic loss. Train with a quartic loss, so that promotional spikes pull the fit more.

Holiday indicators. Add features for the days before a public holiday, when customers stock up.
Holiday features. Add indicators for the days before public holidays, when customers stock up.
Calendar flags for the run-up to festivities. Shoppers buy ahead of closures, so mark those dates with dummy variables.
Holiday indicators. Add features for the days after a public holiday, when customers stock up.

Median of models. Combine ETS, ARIMA and boosted trees by the median of their forecasts, which ignores one model's blunder.
Take the median of models. Combine ETS, ARIMA and boosted trees through the median of the forecasts, ignoring one model's blunder.
Middle-value ensemble. With three different forecasters, picking the central prediction at each step protects against any single one going wrong.
Stack of models. Combine ETS, ARIMA and boosted trees by a regression on their forecasts, which learns each model's bias.
""",
    "cache eviction": """
Probationary queue. Put new objects in a small FIFO queue, and promote only those that are hit again to the main cache.
A probationary queue. New objects go into a small FIFO queue, and only those hit again are promoted to the main cache.
Quick demotion of one-hit wonders. Items must prove themselves with a second access in a short trial segment before they earn long-term space.
Victim queue. Put evicted objects in a small FIFO queue, and return only those that are hit again to the main cache.

Evict large objects first. Divide an object's priority by its size, so that many small objects stay in the cache.
Large objects are evicted first. Divide each object's priority by its size so many small objects stay in the cache.
Size-aware replacement. One bulky item takes the room of dozens of little ones, so rank by value per byte.
Evict small objects first. Multiply an object's priority by its size, so that a few large objects stay in the cache.

Frequency sketch for admission. Count requests in a count-min sketch, and admit an object only if it is more frequent than the victim.
Admission by a frequency sketch. Count requests with a count-min sketch and admit an object only when it is more frequent than the victim.
TinyLFU gatekeeper. Approximate popularity counters decide whether a newcomer deserves to displace the eviction candidate.
Frequency sketch for eviction. Count requests in a count-min sketch, and evict the object that is least frequent in a random sample.

Learned reuse distance. Train a small model to predict the time to each object's next request, and evict the furthest.
Learn the reuse distance. Train a small model that predicts the time until each object's next request, and evict the furthest.
Imitate Belady. A regressor estimates when every item will be needed again, and the one needed last is thrown out.
Learned popularity. Train a small model to predict the number of each object's future requests, and evict the rarest.

Halve the counters periodically. Divide all frequency counts by 2 every 1000 requests, so that old popularity fades.
Periodic halving of counters. Every 1000 requests divide all the frequency counts by 2, so old popularity fades.
Ageing. Items that were hot long ago should not linger, so regularly decay the hit statistics.
Halve the counters periodically. Divide all frequency counts by 2 every 1000000 requests, so that old popularity fades.

Detect scans. Recognise runs of sequential keys and do not cache them, so that they cannot flush the working set.
Scan detection. Recognise runs of sequential keys and do not cache them, so they cannot flush out the working set.
Bypass streaming reads. A sweep through consecutive addresses is used once, so serve it without storing it and keep the hot data intact.
Detect scans. Recognise runs of sequential keys and prefetch them, so that they join the working set.

Bandit over policies. Run LRU and LFU as experts, and follow each with a probability that falls with its regret.
A bandit over policies. Treat LRU and LFU as experts and follow each one with a probability that falls with its regret.
Online mixture of recency and frequency. Multiplicative weights shift towards whichever of two classic rules has lately made fewer bad evictions.
Partition between policies. Run LRU and LFU side by side, and give each a fixed half of the cache.

Lazy promotion. On a hit only set a bit, and move the object to the head when it reaches the tail.
Promote lazily. On a hit just set a bit, and move the object to the head once it reaches the tail.
Second chance, as in CLOCK. Accesses merely mark an entry, and marked entries are reinserted at eviction time.
Eager promotion. On a hit set no bit, and move the object to the head before it reaches the tail.
""",
    "policy gradients": """
Entropy bonus. Add the policy's entropy to the objective, so that the agent keeps exploring.
An entropy bonus. Add the entropy of the policy to the objective so the agent keeps exploring.
Reward randomness. Paying the learner for keeping its action distribution spread out prevents premature collapse to one behaviour.
Entropy penalty. Subtract the policy's entropy from the objective, so that the agent stops exploring.

Normalise advantages. Standardise the advantages within each batch, so that the step size does not depend on the reward's scale.
Advantage normalisation. Standardise advantages within every batch so the step size does not depend on the scale of the reward.
Z-score the learning signal. Subtracting the minibatch mean and dividing by its deviation makes updates invariant to how big the returns are.
Normalise observations. Standardise the observations within each batch, so that the step size does not depend on the sensors' scale.

Curiosity reward. Reward the agent for states where a learned dynamics model predicts badly.
Curiosity as a reward. Reward the agent in states where a learned dynamics model predicts badly.
Intrinsic motivation from surprise. The error of a forward model of the environment is added to the return, drawing the policy to the unfamiliar.
Familiarity reward. Reward the agent for states where a learned dynamics model predicts well.

Separate critic. Give the value function its own network, so that its gradients do not disturb the policy's features.
A separate critic. Give the value function a network of its own, so its gradients do not disturb the features of the policy.
Decouple actor and baseline. With no common trunk, fitting returns can no longer interfere with the representation used to pick actions.
Shared critic. Give the value function the policy's network, so that its gradients enrich the policy's features.

Curriculum from easy to hard. Start episodes near the goal, and move the start further away as the agent succeeds.
An easy-to-hard curriculum. Start the episodes near the goal and move the start further away as the agent succeeds.
Reverse curriculum. At first the learner spawns almost at the target, and the distance is lengthened whenever it masters the present one.
Curriculum from hard to easy. Start episodes far from the goal, and move the start nearer as the agent fails.

Action repeat. Hold each action for 4 steps, which shortens the horizon and makes credit assignment easier.
Repeat actions. Hold every action for 4 steps, shortening the horizon and making credit assignment easier.
Frame skipping. Deciding only on every fourth tick leaves fewer choices to which an outcome must be attributed.
Frame stack. Show each observation for 4 steps, which reveals the velocity and makes value estimation easier.

Early stopping by KL. Stop the epochs of an update when the KL divergence from the old policy passes a limit.
KL early stopping. Stop an update's epochs once the KL divergence from the old policy passes a limit.
A trust region by halting. Quit reusing the batch as soon as the new action distribution has drifted too far from the one that collected it.
Step size by KL. Halve the learning rate of an update when the KL divergence from the old policy passes a limit.

Self-imitation. Keep the best episodes in a buffer, and train the policy to repeat their actions.
Self-imitation learning. Store the best episodes in a buffer and train the policy to repeat their actions.
Clone your own successes. Replaying the highest-return trajectories as supervised targets makes rare lucky outcomes stick.
Self-avoidance. Keep the worst episodes in a buffer, and train the policy to avoid their actions.
""",
}
TOPICS = {
    topic: [Family(*block.splitlines()) for block in text.strip().split("\n\n")]
    for topic, text in TEXTS.items()
}
CALIBRATION, HELD_OUT = list(TOPICS)[::2], list(TOPICS)[1::2]
