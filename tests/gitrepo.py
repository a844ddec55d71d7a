"""Real git repositories for tests.

repo = GitRepo(tmp_path / "repo")
repo.commit({"skills/tea/SKILL.md": skill_md("tea"), "skills/tea/brew.sh": Executable("echo hot\\n")}, "Add tea")
repo.commit({"skills/tea/brew.sh": None}, "Drop the script")
"""

import os
import shutil
import subprocess
from pathlib import Path

FIRST_DATE = 1_750_000_000


class Executable(str):
    """The text of a file that has its executable bit set."""


class Symlink(str):
    """The target of a symbolic link."""


def skill_md(name, body="Follow the steps.\n", description=None):
    return f"---\nname: {name}\ndescription: {description or f'Use for {name} tasks.'}\n---\n{body}"


class GitRepo:
    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.commits = 0
        self.git("init", "--initial-branch=main", "--template=", *init_options)

    def __str__(self):
        return str(self.path)

    def git(self, *args, input=None, **env):
        date = f"@{FIRST_DATE + 3600 * self.commits} +0000"
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "Ada", f"GIT_{role}_EMAIL": "ada@example.com", f"GIT_{role}_DATE": date}
        done = subprocess.run(["git", *args], cwd=self.path, env=environment | env, input=input, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """A value is text, bytes, an Executable, a Symlink, or None to delete that file or folder."""
        for name, content in files.items():
            path = self.path / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            if content is None:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Symlink):
                path.symlink_to(content)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
                path.chmod(0o755 if isinstance(content, Executable) else 0o644)

    def commit(self, files=None, message="Change skills", **env):
        """Write `files`, commit the whole work tree and return the commit's id."""
        self.write(files or {})
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, **env)
        self.commits += 1
        return self.head

    def move(self, old, new):
        (self.path / new).parent.mkdir(parents=True, exist_ok=True)
        (self.path / old).rename(self.path / new)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")
