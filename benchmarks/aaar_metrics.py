"""Holds `bench aaar`'s similarity metrics against the authors' own functions, on one input.

Their script runs in another Python, which has sentence-transformers and rouge-score.
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import fmean

from labwright.bench.aaar.data import read_reviews
from labwright.bench.aaar.metrics import itf_idf, s_f1, s_match
from labwright.bench.aaar.mpnet import Mpnet
from labwright.bench.aaar.tasks import for_diversity

CASES = Path(__file__).parents[1] / "tests" / "aaar_papers.json"
THEIRS = """
import json, sys
import rouge_score
from sentence_transformers import SentenceTransformer
mpnet = SentenceTransformer("sentence-transformers/all-mpnet-base-v2")
minilm = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
sys.modules["rouge"] = rouge_score  # They import a copy of it under this name.
sys.path.insert(0, sys.argv[1])
import calculate_metrics_src as theirs
papers = json.load(sys.stdin)
lists = [(n, paper["said"] or ["None"]) for n, paper in enumerate(papers)]
print(json.dumps({
    "S-Match": [theirs.soft_score(p["said"], p["reviewers"][0], mpnet) for p in papers],
    "S-F1": [theirs.soft_accumulate(p["said"], p["reviewers"], mpnet)[0] for p in papers],
    "ITF-IDF": [sum(s) / len(s) for s in theirs.cross_focus_diversity(lists, minilm)[1].values()],
}))
"""


def ours(papers):
    mpnet = Mpnet()
    return {
        "S-Match": [s_match(mpnet, p["said"], p["reviewers"][0]) for p in papers],
        "S-F1": [s_f1(mpnet, p["said"], p["reviewers"]).f1 for p in papers],
        "ITF-IDF": itf_idf(for_diversity(), [p["said"] for p in papers]),
    }


def real_papers(file, count):
    """Sentences of one review against those of the others. One text is cut by both models."""
    reviews = {}
    for review in read_reviews(file).values():
        reviews.setdefault(review.body_text, []).append([s.segment_text for s in review.review])
    return [
        {"said": [*first[-12:], text[:4000]], "reviewers": [each[-12:] for each in others]}
        for text, (first, *others) in list(reviews.items())[:count]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a checkout of RenzeLou/AAAR-1.0")
    parser.add_argument("python")
    parser.add_argument("--reviews", type=Path, help="a file of ReviewCritique, as the input")
    options = parser.parse_args()
    papers = real_papers(options.reviews, 6) if options.reviews else json.loads(CASES.read_text())
    command = [options.python, "-c", THEIRS, str(options.repository / "scripts")]
    printed = subprocess.check_output(command, input=json.dumps(papers), text=True)
    theirs = json.loads(printed.splitlines()[-1])
    for name, values in ours(papers).items():
        gap = max(abs(a - b) for a, b in zip(values, theirs[name], strict=True))
        means = f"ours {fmean(values):.6f}, theirs {fmean(theirs[name]):.6f}"
        print(f"{name}: {means}; largest gap on one of {len(papers)} papers {gap:.1e}")


if __name__ == "__main__":
    main()
