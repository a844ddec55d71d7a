PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000
BIN := $(VENV)/bin

# REPO reaches the shell as a variable, never as text, so it may hold spaces, quotes and dollar signs.
override REPO := $(value REPO)
export REPO

.PHONY: run test lint

run: $(VENV)/.run
	@if [ -n "$$REPO" ]; then \
		case "$$REPO" in "~/"*) REPO="$$HOME/$${REPO#??}";; esac; \
		$(BIN)/python manage.py sync_skills -- "$$REPO" || echo "The sync failed; starting the server anyway." >&2; \
	fi
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: $(VENV)/.dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Skillgene needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	@echo "Installing Skillgene into $(VENV). The first time, this takes a minute or two." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q config genes skills
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Skillgene and its test tools into $(VENV)." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.run
