"""Reads scripts without running them, and completes the ones that a model left as a bare function."""

import ast
import builtins
import re
import shlex
import symtable
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import PurePosixPath

from genes.evolver.document import text_of
from skills.folders import SYMLINK, Folder

INTERPRETERS = {".py": "python", ".sh": "bash", ".js": "node", ".mjs": "node"}
ENTRY = '\n\n\nif __name__ == "__main__":\n    result = {call}\n    if result is not None:\n        print(result)\n'
READS_INPUT = re.compile(r"argv|argparse|stdin|\binput\(|\bclick\b|\$\{?[1@*]")
VARIABLE = re.compile(r"""(?:environ(?:\.get)?[\[(]|getenv\()\s*["'](\w+)""")
NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def scripts_in(folder: Folder) -> list[str]:
    return sorted(p for p, file in folder.items() if PurePosixPath(p).suffix in INTERPRETERS and file.mode != SYMLINK)


def command_for(script: str, arguments: str = "") -> str:
    return f"{INTERPRETERS[PurePosixPath(script).suffix]} {shlex.quote(script)} {arguments}".rstrip()


def arguments_of(command: str, script: str) -> list[str]:
    """The arguments, if `command` does nothing but run `script`."""
    if script and command.startswith(start := command_for(script) + " "):
        with suppress(ValueError):
            words = shlex.split(rest := command.removeprefix(start))
            return words if shlex.join(words) == rest else []
    return []


def complete(code: str, examples: Sequence[Sequence[str]] = ()) -> str:
    """Add what small models leave out: a call of the function with the command line, and standard imports."""
    code = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", code.removeprefix("\ufeff")).strip()
    return code + "\n" if syntax_error(code) else with_imports(_with_entry(code, examples)).rstrip() + "\n"


def with_imports(code: str) -> str:
    missing = [name for name in undefined_names(code) if name in sys.stdlib_module_names]
    shebang, rest = re.findall(r"\A(#!.*\n|)((?s:.*))", code)[0]
    return shebang + "".join(f"import {name}\n" for name in missing) + f"\n{rest}" if missing else code


def without_entry(code: str) -> str:
    """Undo `complete`'s call, which a model need not copy."""
    head, _, tail = ENTRY.partition("{call}")
    return re.sub(rf"{re.escape(head)}.*{re.escape(tail)}\Z", "", code)


def _with_entry(code: str, examples: Sequence[Sequence[str]]) -> str:
    tree = ast.parse(code)
    if (
        not any(isinstance(node, ast.FunctionDef) for node in tree.body)
        or READS_INPUT.search(code)
        or "__main__" in code
    ):
        return code
    calls = [node for node in tree.body if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    if not any(examples) and (calls or any(isinstance(node, ast.For | ast.With | ast.Try) for node in tree.body)):
        return code
    if calls:
        code = "\n".join(ast.unparse(node) for node in tree.body if node not in calls)
    function = _main_function(tree)
    numeric = any(examples) and all(NUMBER.fullmatch(word) for example in examples for word in example)
    values = "[json.loads(word) for word in sys.argv[1:]]" if numeric else "sys.argv[1:]"
    takes_list = len(function.args.args) == 1 and any(len(example) > 1 for example in examples)
    return code + ENTRY.format(call=f"{function.name}({'' if takes_list else '*'}{values})")


def needs_arguments(code: str) -> bool:
    """Whether `complete` made it call a function that cannot do without them."""
    if (bare := without_entry(code)) == code:
        return False
    arguments = _main_function(ast.parse(bare)).args
    return len(arguments.args) > len(arguments.defaults)


def _main_function(tree: ast.Module) -> ast.FunctionDef:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    return next((each for each in functions if each.name == "solve"), functions[-1])


def syntax_error(code: str) -> str:
    try:
        symtable.symtable(code.removeprefix("\ufeff"), "script", "exec")
    except UNPARSABLE as error:
        return str(error) or type(error).__name__
    return ""


def undefined_names(code: str) -> list[str]:
    top = symtable.symtable(code.removeprefix("\ufeff"), "script", "exec")
    symbols = [symbol for table in _tables(top) for symbol in table.get_symbols() if symbol.is_global()]
    bound = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    unknown = {symbol.get_name() for symbol in symbols} - bound - set(dir(builtins)) - {"__file__"}
    return [] if "import *" in code else sorted(unknown)


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def special_cases(code: str) -> set[tuple[str, str]]:
    """Each (constant compared with, constant in that branch) of the code's `if x == ...` tests."""
    pairs = set()
    with suppress(*UNPARSABLE):
        for node in ast.walk(ast.parse(code.removeprefix("\ufeff"))):
            if isinstance(node, ast.If | ast.IfExp) and any(isinstance(part, ast.Eq) for part in ast.walk(node.test)):
                branch = node.body if isinstance(node.body, list) else [node.body]
                pairs |= set(product(_constants([node.test]), _constants(branch)))
    return pairs


def _constants(nodes: Sequence[ast.AST]) -> set[str]:
    return {str(part.value) for node in nodes for part in ast.walk(node) if isinstance(part, ast.Constant)}


def imports(code: str) -> set[str]:
    names = set()
    with suppress(*UNPARSABLE):
        for node in ast.walk(ast.parse(code.removeprefix("\ufeff"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def packages(folder: Folder, script: str) -> list[str]:
    """What a Python script imports from neither the standard library nor the skill."""
    local = {part.removesuffix(".py") for path in folder for part in path.split("/")}
    return sorted(imports(text_of(folder, script)) - local - sys.stdlib_module_names) if script.endswith(".py") else []


def needs(folder: Folder, script: str) -> list[str]:
    """The interpreter, packages and environment variables that `script` uses."""
    variables = sorted(set(VARIABLE.findall(text_of(folder, script))))
    return [INTERPRETERS[PurePosixPath(script).suffix], *packages(folder, script), *variables]
