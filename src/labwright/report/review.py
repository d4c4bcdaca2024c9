"""A review's files: `review.json`, the same as a page, and the writer's response letter."""

from labwright.ledger.reviews import Report
from labwright.report.templating import TEMPLATES, asset
from labwright.review.doubts import QUESTIONS
from labwright.study.tree import Files

FOLDER, PAGE = "review", "review.html"
TONES = {
    **dict.fromkeys(["ACCEPT", "accept", "sound", "revised", "correct", "done"], "passed"),
    **dict.fromkeys(["CONDITIONAL", "major_revision", "limitation", "partial"], "warning"),
    **dict.fromkeys(["REJECT", "reject", "problem", "major", "wrong", "missing"], "error"),
}


def review_files(report: Report) -> Files:
    replies = report.author_rebuttal.replies if report.author_rebuttal else []
    values = {"report": report, "replies": {each.to: each for each in replies}}
    page = TEMPLATES.get_template("review.html.j2").render(
        values, questions=QUESTIONS, tones=TONES, style=asset("page.css")
    )
    texts = {"review.json": report.model_dump_json(indent=2) + "\n", PAGE: page}
    if replies:
        texts["response.txt"] = TEMPLATES.get_template("response.txt.j2").render(values)
    return {name: text.encode(errors="replace") for name, text in texts.items()}
