"""A writer's draft: the LaTeX that it may hold, and what the harness puts into it."""

import re
from collections.abc import Callable, Iterator

from labwright.facts.fact import Facts
from labwright.facts.tex import settable

FILE = "draft.tex"
MAX_BYTES = 100_000
SECTIONS = [
    "Introduction",
    "Related work",
    "Method",
    "Experiments",
    "Ablations",
    "Limitations",
    "Conclusion",
]
# Nothing that defines, reads, hides or draws, so what the audit reads is what is printed.
COMMANDS = """
fact place section subsection paragraph label ref eqref cite citep citet begin end item emph
textbf textit texttt textsc footnote noindent dots ldots cdots vdots ddots quad qquad S text
frac tfrac dfrac binom sqrt sum prod int lim max min sup inf arg log ln exp sin cos tan tanh det
operatorname mathrm mathbf mathit mathcal mathbb mathsf mathtt boldsymbol hat widehat bar tilde
widetilde dot ddot vec overline underline underbrace left right big Big bigl bigr Bigl Bigr
langle rangle lVert rVert lvert rvert Vert vert mid lfloor rfloor lceil rceil nonumber notag
cdot times odot otimes oplus circ ast star pm mp div top bot perp prime partial nabla infty ell
le leq ge geq ne neq ll gg approx sim simeq propto equiv in notin subset subseteq cup cap
setminus emptyset forall exists neg land lor wedge vee to gets leftarrow rightarrow Rightarrow
leftrightarrow mapsto uparrow downarrow colon bmod pmod dagger Pr triangleq mathop limits alpha
beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho
sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
""".split()
ENVIRONMENTS = """
abstract itemize enumerate quote equation equation* align align* gather gather* aligned split
cases pmatrix bmatrix
""".split()
PUNCTUATION = str.maketrans({"‘": "`", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---"})  # noqa: RUF001
TOKEN = re.compile(r"\\(begin|end)\s*\{([^}]*)\}|\\([A-Za-z]+)|\\.|(\^\^|%)", re.DOTALL)
FACT = re.compile(r"\\fact\{([^{}]*)\}(\{)?")
PLACE = re.compile(r"\\place\{([^{}]*)\}")
CITE = re.compile(r"\\cite[pt]?(?:\[[^]]*\])*\{([^{}]*)\}")


def flaws(text: str, facts: Facts, floats: list[str], keys: list[str]) -> Iterator[str]:
    """What keeps a draft from being set at all. What it claims is for the audit."""
    yield from foreign_latex(text)
    for match in FACT.finditer(text):
        if match[1] not in facts or match[2]:
            yield at(
                match, f"{match[0][:60]}: write \\fact{{NAME}}, with a listed name and no value"
            )
    for match in PLACE.finditer(text):
        if match[1] not in floats:
            yield at(match, f"{match[0][:60]} is not one of {', '.join(floats)}")
    for match in CITE.finditer(text):
        for key in {key.strip() for key in match[1].split(",")}.difference(keys):
            yield at(match, f"{key[:60]} is not among the records that may be cited")
    titles = [title.lower() for title in re.findall(r"\\section\{([^{}]*)\}", text)]
    if not text.lstrip().startswith("\\begin{abstract}") or titles != [s.lower() for s in SECTIONS]:
        yield f"{FILE} must be an abstract and then exactly these sections: {', '.join(SECTIONS)}"


def foreign_latex(text: str) -> Iterator[str]:
    for match in TOKEN.finditer(text):
        if match[4]:
            yield at(match, f"{match[4]} is not allowed: write \\% for the sign, and no comments")
        elif match[2] not in (None, *ENVIRONMENTS) or match[3] not in (None, *COMMANDS):
            yield at(match, f"{match[0][:40]} is not among the commands that a draft may use")


def at(match: re.Match[str], problem: str) -> str:
    line = match.string.count("\n", 0, match.start()) + 1
    return f"{FILE}:{line}: {problem}"


def filled(
    text: str, facts: Facts, place: Callable[[str], str], cite: Callable[..., str], limits: str
) -> str:
    """`limits` are the harness's own limitations, which follow the writer's."""
    for match in CITE.finditer(text):
        cite(*map(str.strip, match[1].split(",")))
    text = re.sub(r"\\cite\b", r"\\citep", settable(text.translate(PUNCTUATION)))
    # A fact that has gone since the draft was written stays empty, for the audit to name.
    text = FACT.sub(lambda m: facts.macro(m[1]) if m[1] in facts else f"{m[0]}{{}}", text)
    text = PLACE.sub(lambda match: str(place(match[1])), text)
    return re.sub(r"(?i)(?=\\section\{conclusion\})", lambda _: f"\n{limits}\n", text, count=1)
