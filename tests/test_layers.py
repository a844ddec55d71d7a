import ast
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


def test_skills_never_imports_genes():
    """So the code that builds an agent's context cannot read an unselected revision."""
    imports = [(file, name) for file in (ROOT / "skills").rglob("*.py") for name in imported_by(file)]

    assert imports
    assert [(file, name) for file, name in imports if name.partition(".")[0] == "genes"] == []


def test_only_templates_and_urls_import_pages():
    """So a command or a route does not load the pages to find a skill."""
    allowed = {"pages", "templatetags", "urls.py"}
    files = [file for file in (ROOT / "genes").rglob("*.py") if allowed.isdisjoint(file.relative_to(ROOT).parts)]

    assert files
    assert [(file, name) for file in files for name in imported_by(file) if name.startswith("genes.pages")] == []
