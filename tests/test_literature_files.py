"""The user's own bibliographies and PDFs."""

from pathlib import Path

import pytest
from matplotlib.figure import Figure
from scripted_library import refusal

from labwright.inputs import read_text
from labwright.literature import pdfs
from labwright.literature.bibliography import parse_bibliography
from labwright.literature.pdfs import read_pdf


def parse(text):
    return parse_bibliography(text, Path("r.bib"))


# Bibliographies

ZOTERO = r"""
@online{muller_moths_2020,
	title = {Moths are {All} {You} {Need}},
	subtitle = {lamps \& learning},
	author = {Müller, Jürgen and van der Berg, Søren},
	journaltitle = {{arXiv}:2001.01234v2 [cs]},
	date = {2020-03-01},
	month = mar,
	file = {Full Text:C\:\\Users\\me\\a_b.pdf:application/pdf},
}
"""
MENDELEY = r"""A banner that the program wrote, with options -> BibTeX

@article{Muller2020,
arxivId = {2001.01234},
author = {M{\"{u}}ller, J{\"{u}}rgen and van der Berg, S{\o}ren},
keywords = {moths},
keywords = {lamps},
title = {{Moths are All You Need: lamps {\&} learning}},
year = {2020}
}
"""
JABREF = r"""% Encoding: UTF-8
@Preamble{"\providecommand{\x}{}"}
@String{ need = "All You Need" }
@Article{Müller 2020,
  Author = {J\"urgen M\"uller and S\o{}ren van der Berg},
  % checked, twice
  Title  = "Moths are " # Need # {: lamps & learning},
  Year   = 2020,
  Doi    = {https://doi.org/10.48550/arXiv.2001.01234},
}
@Comment{jabref-meta: grouping:
0 AllEntriesGroup:;
}
"""
ENDNOTE = """\ufeff@Journal Article{
   author = {Müller, Jürgen and van der Berg, Søren},
   title = {Moths are All You Need:
lamps & learning},
   note = {Cited by 5%
Second line},
   url = {https://arxiv.org/pdf/2001.01234v1.pdf},
   year = {2020}
}
""".replace("\n", "\r\n")


@pytest.mark.parametrize("export", [ZOTERO, MENDELEY, JABREF, ENDNOTE])
def test_each_managers_export_loads(export, tmp_path):
    (tmp_path / "r.bib").write_bytes((export * 2).encode())
    work, again = parse_bibliography(read_text(tmp_path / "r.bib"), tmp_path).values()
    assert work == again
    assert work.title == "Moths are All You Need: lamps & learning"
    assert work.authors == ("Jürgen Müller", "Søren van der Berg")
    assert (work.year, work.arxiv, work.doi) == (2020, "2001.01234", None)


def test_repeated_and_missing_keys_get_new_ones():
    keys = ["a,", "a,", "a-2,", ",", ""]
    works = parse("\n".join(f"@misc\n{{{key} title={{T{n}}}}}" for n, key in enumerate(keys)))
    assert list(works) == ["a", "a-3", "a-2", "entry-1", "entry-2"]
    assert [work.title for work in works.values()] == ["T0", "T1", "T2", "T3", "T4"]


def test_a_chapter_takes_its_books_year_but_not_its_doi():
    works = parse(
        "@incollection{c, title={C}, crossref={b}, author={{Lamp and Sons} and Doe, Jr, J. et al.}}"
        "\n@book{b, title={B}, year={1999}, doi={DOI: 10.5555/A{\\_}b.}}"
        "\n@book{alias, crossref={b}}"
    )
    assert (works["c"].venue, works["c"].year, works["c"].doi) == ("B", 1999, None)
    assert works["c"].authors == ("Lamp and Sons", "J. Doe Jr", "others")
    assert works["b"].doi == works["alias"].doi == "10.5555/a_b"


@pytest.mark.parametrize(
    ("tex", "title"),
    [
        (r"\LaTeX{} and \texttt{grep}", "LaTeX and grep"),
        (r"\href{http://x}{A link}", "A link"),
        ("Red \x1b[31m", "Red [31m"),
        (r"Half \frac", "Half"),
    ],
)
def test_a_title_keeps_its_words(tex, title):
    assert parse(f"@misc{{k, title={{{tex}}}}}")["k"].title.startswith(title)


@pytest.mark.parametrize(
    "entry",
    [
        "@misc{bad, title={Open}",
        "@misc{bad, year=2020}",
        "@misc bad, title={No brace}}",
        "@misc{bad, title={Closed early}}, year={2020}}",
        "@misc{bad, title={No comma}\n year={2020}}",
        "@misc{bad, title={No comma} year={2020}}",
    ],
)
def test_every_entry_that_cannot_load_is_named(entry):
    message = refusal(parse, f"@misc{{good, title={{G}}}}\n{entry}\n@misc{{untitled,}}")
    assert "r.bib: line 2" in message
    assert "(untitled): this entry has no title" in message


@pytest.mark.parametrize("text", ["TY  - JOUR\nTI  - Moths\nER  -", "%0 Book\n%T Moths"])
def test_another_format_is_not_taken_for_an_empty_file(text):
    assert "not BibTeX" in refusal(parse, text)
    assert parse("% Nothing yet") == {}


# PDFs


def write_pdf(path, stated, lines=True, **mark):
    figure = Figure(figsize=(8, 11))
    if lines:
        figure.text(0.1, 0.95, "Moth Letters (doi:10.5555/Moth.1).", size=8)
        figure.text(0.1, 0.9, "Moths are all\nyou need", size=17)
        figure.text(0.1, 0.8, "Ada Quill\nAbstract\nLamps help, unlike in arXiv:1999.99999.")
        figure.text(0.02, 0.3, "arXiv:2001.01234v2 [cs.LG] 2 Jan 2020", size=20, rotation=90)
    if mark:
        figure.text(0.1, 0.4, size=40, **mark)
    figure.savefig(path, metadata={"Title": stated})
    return path


@pytest.mark.parametrize("stated", ["", "Microsoft Word - final.docx", "Moths are all you need"])
def test_a_pdf_becomes_a_work(stated, tmp_path):
    work = read_pdf(write_pdf(tmp_path / "a.pdf", stated))
    assert work.title == "Moths are all you need"
    assert (work.doi, work.arxiv) == ("10.5555/moth.1", "2001.01234")
    assert work.abstract.startswith("Lamps help")


@pytest.mark.parametrize(
    "mark",
    [
        {"s": "Moth Press", "rotation": 45},
        {"s": "Moth Press", "color": "0.8"},
        {"s": "Moth Press", "alpha": 0.2},
        {"s": "DRAFT: do not cite"},
        {"s": "arXiv:2001.01234v2 [cs.LG]"},
    ],
)
def test_a_watermark_or_stamp_is_no_title(mark, tmp_path):
    assert read_pdf(write_pdf(tmp_path / "a.pdf", "", **mark)).title == "Moths are all you need"


def test_a_pdf_that_cannot_be_used_is_explained(tmp_path, monkeypatch):
    path = tmp_path / "a.pdf"
    assert "no such file" in refusal(read_pdf, path)
    assert "no text" in refusal(read_pdf, write_pdf(path, "", lines=False))
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"
    path.write_bytes(path.read_bytes().replace(b"/Root", f"{lock} /Root".encode()))
    assert "encrypted" in refusal(read_pdf, path)
    path.write_text("<html>Please sign in</html>")
    assert "cannot be read" in refusal(read_pdf, path)
    monkeypatch.setattr(pdfs, "MAX_BYTES", 10)
    assert "the file is over" in refusal(read_pdf, path)
