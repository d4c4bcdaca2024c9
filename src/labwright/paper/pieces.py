"""Pieces of text in any script, as the pages of one PDF."""

import io
import re
import warnings
from collections.abc import Iterable

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from labwright.facts.tex import RIGHT
from labwright.figures import drawable, fonts_for

# In points, and large, so that the one-point outline which makes bold text stays thin.
# A page has a margin of this size around the baseline, and twice as much above it.
SIZE = 40
RIGHT_TO_LEFT = "\u200f"


def draw_pages(pieces: Iterable[str]) -> bytes:
    output = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The invisible ones.
        with PdfPages(output, metadata={"CreationDate": None}) as pages:
            for piece in pieces:
                pages.savefig(draw(piece), transparent=True)
    return output.getvalue()


def draw(piece: str) -> Figure:
    text = drawable(piece)
    font = FontProperties(family=fonts_for(text)[0], size=SIZE)
    # Only a right-to-left phrase has digits or punctuation in its pieces, at times with no letter.
    if re.search(f"{RIGHT}|[!-@]", piece) and text == piece:
        text = RIGHT_TO_LEFT + text
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] + 2 * SIZE
    figure = Figure(figsize=(width / 72, 3 * SIZE / 72))
    figure.text(SIZE / width, 1 / 3, text, fontproperties=font, parse_math=False)
    return figure
