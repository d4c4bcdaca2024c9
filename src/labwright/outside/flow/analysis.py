"""Follows each module from its top, then what is referred to but was not reached."""

import ast
import time
from contextlib import suppress

from labwright.outside.flow.program import Function, Program, Scope
from labwright.outside.flow.statements import Statements
from labwright.outside.flow.syntax import strings_in
from labwright.outside.flow.traits import library
from labwright.outside.flow.values import UNKNOWN, Ref, Value, referring
from labwright.outside.words import is_metric


class Analysis(Statements):
    def __init__(self, program: Program, seconds: float):
        self.program = program
        self.deadline = time.monotonic() + seconds
        self.unfinished: list[str] = []

    def run(self) -> None:
        program = self.program
        for file in program.trees:
            try:
                self.module(file)
            except (RecursionError, TimeoutError):
                self.unfinished.append(file)
                program.active.clear()
        while waiting := [node for node in program.defined if self.is_waiting(node)]:
            for node in filter(self.is_waiting, waiting):
                home = program.defined[node]
                owner = Ref("instance", home) if home.is_class else None
                with suppress(RecursionError, TimeoutError):
                    # Whoever calls it, as through a pool or a table, is taken to use its answer.
                    answer = self.invoke(Ref("function", (node, home), owner), [], {"": UNKNOWN})
                    marks = frozenset(each for each in answer.marks if is_metric(each.name))
                    program.report(Value(marks=marks), "printed")
                program.active.clear()

    def is_waiting(self, node: Function) -> bool:
        """Code that nothing refers to is dead, and reports nothing."""
        home, mentioned = self.program.defined[node], self.program.mentioned
        wanted = node.name in mentioned or (bool(node.decorator_list) and not home.is_class)
        if home.is_class and home.name not in mentioned:
            return False
        return wanted and node not in self.program.calls

    def block(self, body: list[ast.stmt], scope: Scope) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        super().block(body, scope)

    def branch(self, node: ast.If, scope: Scope) -> None:
        is_main = scope.parent is None and strings_in(node.test) == ["__main__"]
        runs_main = is_main and any(
            isinstance(each, Function) and each.name == "main"
            for each in self.program.trees[scope.file].body
        )
        outer = self.program.trying_out
        self.program.trying_out |= is_main and scope.file in self.program.imported and not runs_main
        super().branch(node, scope)
        self.program.trying_out = outer

    def module(self, file: str) -> Scope:
        if file not in self.program.modules:
            scope = self.program.modules[file] = Scope(file)
            self.block(self.program.trees[file].body, scope)
        return self.program.modules[file]

    def declare(self, node: ast.stmt, scope: Scope) -> None:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                scope.variables[name] = referring("function", (node, scope))
                self.program.defined.setdefault(node, scope)
            case ast.ClassDef(name, bases):
                kind = Scope(scope.file, name, scope, is_class=True)
                refs = (ref for base in bases for ref in self.value(base, scope).refs)
                kind.bases = [ref.target for ref in refs if ref.kind == "class"]
                self.block(node.body, kind)
                scope.variables[name] = referring("class", kind)
            case ast.Import(names):
                for each in names:
                    dotted = each.name if each.asname else each.name.partition(".")[0]
                    scope.variables[each.asname or dotted] = self.imported(dotted, scope)
            case ast.ImportFrom():
                self.import_from(node, scope)
            case ast.Global(names) | ast.Nonlocal(names):
                for holder, name in ((scope.holder(name), name) for name in names):
                    (holder or scope).variables[name] = UNKNOWN
            case ast.Match(subject, cases):
                for case in cases:
                    wanted = (
                        case.pattern.value if isinstance(case.pattern, ast.MatchValue) else subject
                    )
                    test = ast.Compare(subject, [ast.Eq()], [wanted])
                    self.branch(ast.fix_missing_locations(ast.If(test, case.body, [])), scope)

    def imported(self, dotted: str, scope: Scope) -> Value:
        file = self.program.find(dotted, scope.file)
        return referring("module", self.module(file)) if file else library(dotted)

    def import_from(self, node: ast.ImportFrom, scope: Scope) -> None:
        source = self.imported(node.module or "__init__", scope)
        (ref,) = source.refs
        for each in node.names:
            dotted = f"{node.module}.{each.name}" if node.module else each.name
            if each.name == "*":
                scope.variables |= ref.target.variables if ref.kind == "module" else {}
            elif ref.kind == "module" and each.name in ref.target.variables:
                scope.variables[each.asname or each.name] = ref.target.variables[each.name]
                self.program.mentioned.update([each.name] if each.asname else [])
            else:
                scope.variables[each.asname or each.name] = self.imported(dotted, scope)
