"""How often reach calls an idea distant from its own related work, and from another topic's.

Usage: python benchmarks/gate_reach.py CHECKOUT, of github.com/chchenhui/mlrbench.
"""

import re
import sys
from pathlib import Path

from gate import share

from labwright.ideas.embedder import open_embedder
from labwright.ideas.papers import FEWEST
from labwright.ideas.reach import reach_of
from labwright.literature.work import Work

TRIED = 60  # The first tasks served to choose the rule, so they are left out.
PAPER = re.compile(r"\*\*Title\*\*: (.+?)(?: \(arXiv.*)?\n.*\n\s*- \*\*Summary\*\*: (.+)")


def tasks(checkout):
    """Each idea, whole and in brief, with the papers that were listed as related to it."""
    for folder in sorted(Path(checkout, "agent_results/ideas_and_proposals").glob("*/")):
        listed = PAPER.findall((folder / "related_work.md").read_text())
        text = (folder / "idea.md").read_text().replace("*", "")
        parts = re.search(r"Title:\s*(.+?)\n.*Main Idea:\s*(.+)", text, re.DOTALL)
        if parts and len(listed) >= FEWEST:
            whole = f"{parts[1].strip()}. {parts[2]}"
            papers = [Work(title=title, abstract=summary) for title, summary in listed]
            # Without title and opening, as a hypothesis that never names its field.
            brief = " ".join(parts[2].split()[25:55])
            yield {"whole": whole, "titled": f"{parts[1].strip()}. {brief}", "brief": brief}, papers


def main(checkout):
    embedder, found = open_embedder(), list(tasks(checkout))[TRIED:]
    for form in "whole", "titled", "brief":
        for name, shift in {"its own papers": 0, "another task's": len(found) // 2}.items():
            far = [
                not reach_of(embedder, idea[form], found[place - shift][1]).local
                for place, (idea, _) in enumerate(found)
            ]
            print(f"{form} idea, {name}: distant in {share(sum(far), len(far))}")


if __name__ == "__main__":
    main(sys.argv[1])
