"""Say how CPython parses each file named on standard input, one JSON line each.

"plain" is the module written out again with every operation in parentheses and
every string in one form, so that no precedence, layout or quoting is left to
get wrong. "facts" are its definitions and its calls, with their lines, and
"strings" the values of its literals.
"""

import ast
import json
import sys
import warnings
from collections.abc import Iterator

OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp, ast.Lambda, ast.Await)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Plain(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):
            return node
        self.generic_visit(node)
        return ast.Name(f"({ast.unparse(node)})") if isinstance(node, OPERATIONS) else node


def walk(node: ast.AST, in_function: bool = False) -> Iterator[ast.AST]:
    """Like ast.walk, less the parts that lowering drops."""
    yield node
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        in_function = not isinstance(node, ast.ClassDef)
    dropped = {"cause", "type_params"}
    if isinstance(node, ast.AnnAssign) and (in_function or not isinstance(node.target, ast.Name)):
        dropped |= {"annotation"} if node.value else {"annotation", "target"}
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in dropped:
                yield from walk(child, in_function)


def describe(tree: ast.Module) -> dict[str, object]:
    facts, strings = set(), set()
    for node in walk(tree):
        if isinstance(node, FUNCTIONS):
            a = node.args
            count = len(a.posonlyargs + a.args + a.kwonlyargs) + bool(a.vararg) + bool(a.kwarg)
            facts.add(f"{node.lineno} def {node.name} {count}")
        elif isinstance(node, ast.ClassDef):
            facts.add(f"{node.lineno} class {node.name} {len(node.bases + node.keywords)}")
        elif isinstance(node, ast.Call):
            facts.add(f"{node.lineno} call {len(node.args + node.keywords)}")
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if not any("\ud800" <= c <= "\udfff" for c in node.value):
                strings.add(node.value)
    return {"facts": sorted(facts), "strings": sorted(strings), "plain": ast.unparse(Plain().visit(tree))}


warnings.simplefilter("ignore")
sys.setrecursionlimit(10_000)
for path in sys.stdin.read().splitlines():
    try:
        with open(path, "rb") as file:
            module = ast.parse(file.read())
        print(json.dumps({"path": path, **describe(module)}))
    except (SyntaxError, ValueError):
        continue
