"""Feature expressions: `a+b` puts features side by side, and `name(source, key=value)` configures one."""

import ast
import re
from dataclasses import replace
from typing import Any

from earmark.plugins.catalog import Catalog
from earmark.plugins.parameters import configure, parameter_names
from earmark_scorer import InputError

_MOST_CHARACTERS = 1000
_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*(?:-\w+)*")
_HYPHEN = "ǂ"  # a letter to Python's parser, which stands in for the hyphens in plugin names


def feature_step(expression: str, catalog: Catalog) -> Any:
    """The feature that a name, or an expression such as `stats(deltas(plp(count=7)+energy))`, stands for."""
    if expression in catalog.of_kind("feature"):
        return catalog.get("feature", expression).value
    try:
        return _step(_parse(expression), catalog)
    except (SyntaxError, ValueError):
        raise InputError(
            f"Cannot read the features {expression!r}. Write them like stats(deltas(mfcc(count=13)+energy)+chroma)"
        ) from None


def parse_call(expression: str) -> tuple[str, dict[str, object]]:
    """The name and the settings in `name` or `name(key=value)`."""
    if "(" not in expression:
        return expression.strip(), {}
    try:
        match _parse(expression):
            case ast.Call(ast.Name(name), [], keywords):
                return name.replace(_HYPHEN, "-"), {str(keyword.arg): _value(keyword.value) for keyword in keywords}
    except (SyntaxError, ValueError):
        pass
    raise InputError(f"Cannot read {expression!r}. Write a name, or a name with parameters like NAME(key=4)")


def _parse(expression: str) -> ast.expr:
    if len(expression) > _MOST_CHARACTERS:
        raise InputError(f"An expression may have at most {_MOST_CHARACTERS} characters")
    source = _NAME.sub(lambda name: name[0].replace("-", _HYPHEN), expression.strip())
    return ast.parse(source, mode="eval").body


def _step(node: ast.expr, catalog: Catalog) -> Any:
    match node:
        case ast.Name(name):
            return catalog.get("feature", name.replace(_HYPHEN, "-")).value
        case ast.BinOp(op=ast.Add()):
            parts = tuple(_step(term, catalog) for term in _terms(node))
            return replace(catalog.marked("feature", "joins").value, parts=parts)
        case ast.Call(ast.Name(name) as function, sources, keywords) if len(sources) <= 1:
            step = _step(function, catalog)
            if sources and "source" not in parameter_names(step):
                raise InputError(f"The feature {name} takes no other feature; give its parameters as key=value")
            step = replace(step, source=_step(sources[0], catalog)) if sources else step
            return configure(name, step, {str(keyword.arg): _value(keyword.value) for keyword in keywords})
    raise ValueError(node)


def _terms(node: ast.expr) -> list[ast.expr]:
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
    return [*_terms(node.left), node.right] if is_sum and isinstance(node, ast.BinOp) else [node]


def _value(node: ast.expr) -> object:
    """A literal, a bare word, or a list written `mean+std`."""
    terms = [term.id if isinstance(term, ast.Name) else ast.literal_eval(term) for term in _terms(node)]
    terms = [term.replace(_HYPHEN, "-") if isinstance(term, str) else term for term in terms]
    return terms[0] if len(terms) == 1 else terms
