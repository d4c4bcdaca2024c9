"""Draws the text that pdfLaTeX cannot set, so that the paper's folder compiles anywhere.

Each `\\script{NAME}{text}` is one page of a single PDF, which so embeds each font only once.
"""

from labwright.facts.tex import SCRIPT

PREAMBLE = r"""% Text that pdfLaTeX cannot set is drawn in scripts/pieces.pdf, a piece to a page.
\usepackage{graphicx}
\makeatletter
\TeXXeTstate=1
\DeclareRobustCommand{\rtl}[1]{\ifmmode\expandafter\mbox\else\leavevmode\fi{\beginR#1\endR}}
\DeclareRobustCommand{\script}[2]{\lowercase{\script@set{#1}}\futurelet\script@next\script@gap}
\def\script@gap{\ifx\script@next\script\hskip\z@\@plus.1em\relax\fi}
\def\script@piece#1#2{\@namedef{script@page#1}{#2}}
\def\script@weight{\if b\expandafter\@car\f@series\@nil\pdfliteral direct{2 Tr}\fi}
\def\script@set#1{\mbox{\edef\script@size{\f@size pt}%
  \sbox\z@{\includegraphics[page=\@nameuse{script@page#1},%
    height=3\dimexpr\script@size\relax]{scripts/pieces.pdf}}%
  \beginL\kern-\script@size\pdfsave\script@weight\rlap{\smash{\lower\script@size\copy\z@}}\pdfrestore
  \kern\dimexpr\wd\z@-\script@size\relax\vphantom{(}\endL}}
\InputIfFileExists{scripts/pages.def}{}{}
\AtBeginDocument{\ifdefined\pdfstringdefDisableCommands
  \pdfstringdefDisableCommands{\let\script\@secondoftwo\let\rtl\@firstofone}\fi}
\makeatother"""


def script_files(source: str) -> dict[str, bytes]:
    """What `PREAMBLE` reads for this source. Nothing, if pdfLaTeX can set all of it."""
    pieces = dict(SCRIPT.findall(source))
    if not pieces:
        return {}
    from labwright.paper.pieces import draw_pages  # matplotlib is slow to load.

    index = "".join(f"\\script@piece{{{name}}}{{{page}}}\n" for page, name in enumerate(pieces, 1))
    return {"scripts/pieces.pdf": draw_pages(pieces.values()), "scripts/pages.def": index.encode()}
